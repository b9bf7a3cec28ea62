// How a section follows a future of any library.
#pragma once

#include <future>
#include <type_traits>
#include <utility>

#include "caseprof/section.hpp"

namespace caseprof {

// Specialize it for a future that has continuations, with
//
//     template <class Done> static Future follow(Future future, Done done);
//
// which returns a future of the same result, and calls `done.finish` once the work is over. `Done` is
// Completion.
template <class Future, class = void>
struct Continuation;

inline namespace CASEPROF_VARIANT {

// The open section of some work. Destroyed unfinished, it ends as interrupted.
class Completion {
 public:
  explicit Completion(detail::Handle handle) noexcept : handle_(std::move(handle)) {}
  Completion(Completion&&) noexcept = default;
  Completion& operator=(Completion&&) = delete;
  ~Completion() { drop(); }

  // Calls `get`, ends the section by how that went, and passes its result or exception on. An exception of
  // the type `Broken` says that the work was dropped.
  template <class Broken = void, class Get>
  decltype(auto) finish(Get&& get) {
    using Result = decltype(std::forward<Get>(get)());
    if constexpr (std::is_void_v<Result>) {
      watch<Broken>(std::forward<Get>(get));
      succeed();
    } else {
      Result result = watch<Broken>(std::forward<Get>(get));
      succeed();
      if constexpr (std::is_reference_v<Result>) {
        return static_cast<Result>(result);
      } else {
        return result;
      }
    }
  }

  void succeed() { detail::check(handle_.end_as(CASEPROF_OUTCOME_PASSED)); }
  void fail() noexcept { handle_.end_as(CASEPROF_OUTCOME_THREW); }
  void drop() noexcept { handle_.end_as(CASEPROF_OUTCOME_DROPPED); }

 private:
  struct NeverThrown {};

  template <class Broken, class Get>
  decltype(auto) watch(Get&& get) {
#ifdef __cpp_exceptions
    try {
      return std::forward<Get>(get)();
    } catch (const std::conditional_t<std::is_void_v<Broken>, NeverThrown, Broken>&) {
      drop();
      throw;
    } catch (const std::future_error& error) {
      error.code() == std::future_errc::broken_promise ? drop() : fail();
      throw;
    } catch (...) {
      fail();
      throw;
    }
#else
    return std::forward<Get>(get)();
#endif
  }

  detail::Handle handle_;
};

}  // namespace CASEPROF_VARIANT
}  // namespace caseprof
