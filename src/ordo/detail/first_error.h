// Keeps the first exception that any of several threads caught, for whoever waits for them.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

namespace ordo::detail {

class FirstError {
 public:
  // Calls action(), and says whether it returned normally.
  template <class Action>
  bool guard(Action&& action) noexcept {
    try {
      action();
      return true;
    } catch (...) {
      keep_current();
      return false;
    }
  }

  // Throws the exception, if there is one, and forgets it.
  void rethrow() {
    // Relaxed, here and below: the caller has already waited for the jobs whose errors it must see.
    if (!kept_.load(std::memory_order_relaxed)) return;
    std::unique_lock lock(mutex_);
    kept_.store(false, std::memory_order_relaxed);
    const std::exception_ptr error = std::exchange(error_, nullptr);
    lock.unlock();
    if (error) std::rethrow_exception(error);
  }

 private:
  void keep_current() noexcept {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = std::current_exception();
    kept_.store(true, std::memory_order_relaxed);
  }

  std::atomic<bool> kept_{false};
  std::mutex mutex_;
  std::exception_ptr error_;
};

}  // namespace ordo::detail
