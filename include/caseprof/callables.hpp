#pragma once

#include <functional>
#include <memory>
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

template <class Result, class Body>
Result call_in_section(std::string_view name, const Options& options, Runs runs, Body&& body) {
  CallSection section(name, options, runs);
  // Clang does not destroy a returned object if a destructor then throws, so what can be is held in a
  // variable.
  if constexpr (std::conjunction_v<std::is_class<Result>, std::is_move_constructible<Result>,
                                   std::negation<std::is_trivially_destructible<Result>>>) {
    Result result = std::forward<Body>(body)();
    section.end();
    return result;
  } else {
    return std::forward<Body>(body)();
  }
}

template <class Result>
using ProfiledResult = std::conditional_t<work_of<Result>() == Work::awaitable,
                                          FollowedAwaitable<std::remove_cv_t<Result>, Completion>, Result>;

// `closure` is whatever the work needs to stay alive.
template <class Result, class Body, class Closure>
ProfiledResult<Result> follow_call(std::string_view name, const Options& options, Runs runs, Body&& body,
                                   Closure closure) {
  using Pending = std::remove_cv_t<Result>;
  Handle handle;
  check(handle.begin(name, options, Lifetime::free, runs));
  Pending pending = std::forward<Body>(body)();
  if constexpr (work_of<Result>() == Work::future) {
    if (!handle.is_open()) return pending;
    return Continuation<Pending>::follow(std::move(pending), Completion(std::move(handle)));
  } else if constexpr (work_of<Result>() == Work::task) {
    return follow_task<Pending>(std::move(closure), Completion(std::move(handle)), std::move(pending));
  } else {
    return {Completion(std::move(handle)), std::move(pending)};
  }
}

template <class Body, class Closure = std::nullptr_t>
ProfiledResult<std::invoke_result_t<Body>> profile_call(std::string_view name, const Options& options,
                                                        Runs runs, Body&& body, Closure closure = {}) {
  using Result = std::invoke_result_t<Body>;
  static_assert(work_of<Result>() != Work::beyond_reach,
                "this callable's work would outlast the profile, and caseprof cannot follow its result. "
                "Return a future or "
                "a task by value, specialize caseprof::Continuation, or keep a caseprof::Section alive until "
                "it completes");
  if constexpr (work_of<Result>() == Work::immediate || work_of<Result>() == Work::beyond_reach) {
    return call_in_section<Result>(name, options, runs, std::forward<Body>(body));
  } else {
    return follow_call<Result>(name, options, runs, std::forward<Body>(body), std::move(closure));
  }
}

}  // namespace CASEPROF_VARIANT
}  // namespace detail

inline namespace CASEPROF_VARIANT {

// Profiles one call of `body`, whose result or exception passes through. The files exist on return, or, for a
// future or a coroutine, once that gives its result.
template <class Body>
detail::ProfiledResult<std::invoke_result_t<Body>> profile_section(std::string_view name, Body&& body,
                                                                   const Options& options = {}) {
  if constexpr (detail::work_of<std::invoke_result_t<Body>>() == detail::Work::task &&
                std::is_class_v<Body> && std::is_move_constructible_v<Body>) {
    // A temporary lambda would be gone before its coroutine.
    auto kept = std::make_unique<Body>(std::forward<Body>(body));
    Body& moved = *kept;
    return detail::profile_call(name, options, detail::Runs::overwrite, std::move(moved), std::move(kept));
  } else {
    return detail::profile_call(name, options, detail::Runs::overwrite, std::forward<Body>(body));
  }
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
  detail::ProfiledResult<typename std::invoke_result<Parts...>::type> call(Parts&&... parts) const {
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
