#pragma once

#include <coroutine>
#include <type_traits>
#include <utility>

namespace caseprof::detail {

// By shape, so that other libraries' futures count too.
template <class T>
concept Future = requires(T value) {
  std::move(value).wait();
  std::move(value).get();
};

template <class T>
concept Awaitable = requires(T value) {
  value.await_ready();
}
|| requires(T value) { std::move(value).operator co_await(); }
|| requires(T value) { value.operator co_await(); }
|| requires(T value) { operator co_await(std::move(value)); }
|| requires(T value) { operator co_await(value); };

template <class T>
concept Coroutine = requires {
  typename std::coroutine_traits<T>::promise_type;
};

// A result that stands for work still to be done.
template <class Result, class T = std::remove_cvref_t<Result>>
concept Asynchronous = std::is_class_v<T> &&(Future<T> || Awaitable<T> || Coroutine<T>);

}  // namespace caseprof::detail
