#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "caseprof/detail/asynchronous.hpp"
#include "caseprof/section.hpp"

namespace caseprof {
namespace detail {
inline namespace CASEPROF_VARIANT {

// The section around one call.
class CallSection {
 public:
  CallSection(std::string_view name, const Options& options, Runs runs) {
    check(handle_.begin(name, options, Lifetime::scoped, runs));
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): an immovable result leaves no other place to throw from.
  ~CallSection() noexcept(false) { end(); }

  void end() { check(handle_.end()); }

 private:
  Handle handle_;
};

// Clang does not destroy a returned object if a destructor then throws, so what can be is held in a variable.
template <class Result>
concept HeldResult = std::is_class_v<Result> && std::is_move_constructible_v<Result> &&
    !std::is_trivially_destructible_v<Result>;

template <class Result, class Body>
Result call_in_section(std::string_view name, const Options& options, Runs runs, Body&& body) {
  const CallSection section(name, options, runs);
  return std::forward<Body>(body)();
}

template <HeldResult Result, class Body>
Result call_in_section(std::string_view name, const Options& options, Runs runs, Body&& body) {
  CallSection section(name, options, runs);
  Result result = std::forward<Body>(body)();
  section.end();
  return result;
}

template <class Body>
std::invoke_result_t<Body> profile_call(std::string_view name, const Options& options, Runs runs,
                                        Body&& body) {
  using Result = std::invoke_result_t<Body>;
  static_assert(
      !Asynchronous<Result>,
      "this callable returns a future, an awaitable or a coroutine, so its work would outlast the "
      "profile. Keep a caseprof::Section alive until the work completes, or wait inside the callable");
  return call_in_section<Result>(name, options, runs, std::forward<Body>(body));
}

}  // namespace CASEPROF_VARIANT
}  // namespace detail

inline namespace CASEPROF_VARIANT {

// Profiles one call of `body`, whose result or exception passes through. The files exist on return.
template <class Body>
std::invoke_result_t<Body> profile_section(std::string_view name, Body&& body, const Options& options = {}) {
  return detail::profile_call(name, options, detail::Runs::overwrite, std::forward<Body>(body));
}

// A callable whose calls add up to one section, unless a `rerun` option says otherwise. A recursive call
// belongs to the outermost one.
template <class Function>
class Profiled {
 public:
  Profiled(std::string_view name, Function function, Options options)
      : name_(name), function_(std::move(function)), options_(std::move(options)) {}

  // Deduced and unconstrained, since asking whether a mutable generic lambda can be called as const is an
  // error.
  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) & {
    return call(function_, std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) const& {
    return call(function_, std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) && {
    return call(std::move(function_), std::forward<Arguments>(arguments)...);
  }

 private:
  template <class... Parts>
  typename std::invoke_result<Parts...>::type call(Parts&&... parts) const {
    return detail::profile_call(name_, options_, detail::Runs::add_up, [&]() -> decltype(auto) {
      return std::invoke(std::forward<Parts>(parts)...);
    });
  }

  std::string name_;
  Function function_;
  Options options_;
};

template <class Function>
[[nodiscard]] Profiled<std::decay_t<Function>> profiled(std::string_view name, Function&& function,
                                                        Options options = {}) {
  return {name, std::forward<Function>(function), std::move(options)};
}

}  // namespace CASEPROF_VARIANT
}  // namespace caseprof
