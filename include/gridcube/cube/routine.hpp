#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "gridcube/core/pooled.hpp"

namespace gridcube::cube {

namespace detail {

// A routine never resumes another directly. It names the next one in its node's `next` slot, and
// the node's loop resumes that: symmetric transfer would overflow the stack in debug builds.
struct PromiseBase : Pooled {
  struct ReturnToCaller : std::suspend_always {
    template <class Promise>
    void await_suspend(std::coroutine_handle<Promise> self) const noexcept {
      *self.promise().next = self.promise().caller;
    }
  };

  static std::suspend_always initial_suspend() noexcept { return {}; }
  static ReturnToCaller final_suspend() noexcept { return {}; }
  void unhandled_exception() noexcept { failure = std::current_exception(); }

  std::coroutine_handle<>* next = nullptr;
  std::coroutine_handle<> caller;
  std::exception_ptr failure;
};

template <class T>
struct Result {
  void return_value(T returned) { value.emplace(std::move(returned)); }
  T take() { return std::move(*value); }

  std::optional<T> value;
};

template <>
struct Result<void> {
  void return_void() const {}
  void take() const {}
};

}  // namespace detail

// A coroutine that a node program may `co_await`, and that may itself send, receive and compute.
template <class T>
class [[nodiscard]] Routine {
 public:
  struct promise_type : detail::PromiseBase, detail::Result<T> {
    Routine get_return_object() {
      return Routine(std::coroutine_handle<promise_type>::from_promise(*this));
    }
  };

  Routine() = default;
  Routine(Routine&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Routine& operator=(Routine&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Routine() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const noexcept { return !handle_ || handle_.done(); }
  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> caller) noexcept {
    handle_.promise().caller = caller;
    schedule(*caller.promise().next);
  }
  T await_resume() {
    if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
    return handle_.promise().take();
  }

  // Makes this the routine that the owner of the slot resumes next.
  void schedule(std::coroutine_handle<>& next) noexcept {
    handle_.promise().next = &next;
    next = handle_;
  }

 private:
  explicit Routine(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

using Program = Routine<void>;

}  // namespace gridcube::cube
