// A section follows a coroutine with another of the same type, which awaits it.
#pragma once

#include <type_traits>
#include <utility>

#include "caseprof/completion.hpp"

#if defined(__cpp_impl_coroutine) && defined(__cpp_concepts)
#include <coroutine>
#define CASEPROF_DETAIL_COROUTINES 1
#endif

namespace caseprof::detail {

#ifdef CASEPROF_DETAIL_COROUTINES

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

template <class T>
using PromiseOf = typename std::coroutine_traits<T>::promise_type;

// How a coroutine of that type awaits another: moved if it can be.
template <class T, class Operand>
concept AwaitsAs = requires(PromiseOf<T> promise, Operand&& operand) {
  promise.await_transform(std::forward<Operand>(operand));
}
|| requires(Operand&& operand) { operand.await_ready(); }
|| requires(Operand&& operand) { std::forward<Operand>(operand).operator co_await(); }
|| requires(Operand&& operand) { operator co_await(std::forward<Operand>(operand)); };

// A generator's values would not pass through.
template <class T>
concept Yields = requires(T value) {
  value.begin();
};

template <class T>
inline constexpr bool is_coroutine_or_awaitable = Coroutine<T> || Awaitable<T>;
template <class T>
inline constexpr bool is_task = false;
template <class T>
requires(Coroutine<T> && !Yields<T> &&
         (AwaitsAs<T, T> || AwaitsAs<T, T&>)) inline constexpr bool is_task<T> = true;
template <class T>
inline constexpr bool is_plain_awaitable = Awaitable<T> && !Coroutine<T> && std::is_move_constructible_v<T>;

// `(result, Ending{done}).pass()` ends the section and is the result, whether or not that is void.
template <class Done>
struct Ending {
  template <class Value>
  struct With {
    Value&& pass() const {
      done->succeed();
      return static_cast<Value&&>(*value);
    }

    std::remove_reference_t<Value>* value;
    Done* done;
  };

  template <class Value>
  friend With<Value> operator,(Value&& value, Ending ending) {
    return {__builtin_addressof(value), ending.done};
  }
  void pass() const { done->succeed(); }

  Done* done;
};

// A lambda's captures must outlive its coroutine, so `closure` is the last to be destroyed.
template <class Task, class Closure, class Done>
Task follow_task([[maybe_unused]] Closure closure, Done done, Task task) {
  using Operand = std::conditional_t<AwaitsAs<Task, Task>, Task&&, Task&>;
#ifdef __cpp_exceptions
  try {
#endif
    co_return (co_await static_cast<Operand>(task), Ending<Done>{&done}).pass();
#ifdef __cpp_exceptions
  } catch (...) {
    done.fail();
    throw;
  }
#endif
}

template <class Work>
decltype(auto) awaiter_of(Work& work) {
  if constexpr (requires { std::move(work).operator co_await(); }) {
    return std::move(work).operator co_await();
  } else if constexpr (requires { work.operator co_await(); }) {
    return work.operator co_await();
  } else if constexpr (requires { operator co_await(std::move(work)); }) {
    return operator co_await(std::move(work));
  } else if constexpr (requires { operator co_await(work); }) {
    return operator co_await(work);
  } else {
    return (work);
  }
}

// Stands in for an awaitable that no coroutine can return.
template <class Work, class Done>
struct FollowedAwaitable {
  struct Awaiter {
    bool await_ready() { return inner.await_ready(); }
    template <class Promise>
    decltype(auto) await_suspend(std::coroutine_handle<Promise> waiting) {
      return inner.await_suspend(waiting);
    }
    decltype(auto) await_resume() {
      return done.finish([this]() -> decltype(auto) { return inner.await_resume(); });
    }

    decltype(awaiter_of(std::declval<Work&>())) inner;
    Done& done;
  };

  Awaiter operator co_await() { return {awaiter_of(work), done}; }

  Done done;
  Work work;
};

#else

template <class T>
inline constexpr bool is_coroutine_or_awaitable = false;
template <class T>
inline constexpr bool is_task = false;
template <class T>
inline constexpr bool is_plain_awaitable = false;
template <class Work, class Done>
struct FollowedAwaitable;
template <class Task, class Closure, class Done>
Task follow_task(Closure closure, Done done, Task task);

#endif

}  // namespace caseprof::detail
