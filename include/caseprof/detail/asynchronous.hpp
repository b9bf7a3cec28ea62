// Which results stand for work that is still to be done, and how a section follows each.
#pragma once

#include <type_traits>
#include <utility>

#include "caseprof/detail/coroutines.hpp"
#include "caseprof/detail/futures.hpp"

namespace caseprof::detail {

// By shape, so that other libraries' futures count too.
template <class T, class = void>
inline constexpr bool is_future = false;
template <class T>
inline constexpr bool
    is_future<T, std::void_t<decltype(std::declval<T>().wait()), decltype(std::declval<T>().get())>> = true;

template <class T, class = void>
inline constexpr bool has_continuation = false;
template <class T>
inline constexpr bool has_continuation<T, std::void_t<decltype(sizeof(Continuation<T>))>> = true;

enum class Work { immediate, future, task, awaitable, beyond_reach };

template <class Result>
constexpr Work work_of() {
  using T = std::remove_cv_t<std::remove_reference_t<Result>>;
  if constexpr (!std::is_class_v<T>) {
    return Work::immediate;
  } else if constexpr (std::is_reference_v<Result>) {
    return work_of<T>() == Work::immediate ? Work::immediate : Work::beyond_reach;
  } else if constexpr (has_continuation<T>) {
    return Work::future;
  } else if constexpr (is_task<T>) {
    return Work::task;
  } else if constexpr (is_plain_awaitable<T>) {
    return Work::awaitable;
  } else {
    return is_future<T> || is_coroutine_or_awaitable<T> ? Work::beyond_reach : Work::immediate;
  }
}

}  // namespace caseprof::detail
