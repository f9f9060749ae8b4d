// A flag that threads sleep on until another thread raises it.
//
// Any thread may call anything. Everything done before raise() is visible to a thread whose wait it ends. Raising a
// raised signal changes nothing. No wait returns spuriously. A waiter may destroy the signal as soon as its wait has
// returned true, even if raise() has not returned yet, provided that nobody else is using it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace ordo {

class Signal {
 public:
  enum class Reset {
    automatic,  // A raise lets one wait through, which clears the signal.
    manual,     // A raise lets every wait through until clear(), and all that had begun even if clear() comes at once.
  };

  explicit Signal(Reset reset = Reset::automatic) noexcept : reset_(reset) {}

  void raise() {
    // Notifying under the lock keeps the waiter from destroying changed_ while we use it.
    const std::lock_guard lock(mutex_);
    raised_ = true;
    if (reset_ == Reset::manual) {
      ++broadcasts_;
      changed_.notify_all();
    } else {
      changed_.notify_one();
    }
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    raised_ = false;
  }

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, Passage{*this, broadcasts_});
  }

  // A wait that gives up at once.
  [[nodiscard]] bool try_wait() {
    const std::lock_guard lock(mutex_);
    return Passage{*this, broadcasts_}();
  }

  // False if the time ran out.
  template <class Rep, class Period>
  [[nodiscard]] bool wait_for(std::chrono::duration<Rep, Period> timeout) {
    if (timeout <= timeout.zero()) return try_wait();
    if (Seconds(timeout) > for_ever) return wait(), true;
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, timeout, Passage{*this, broadcasts_});
  }

  template <class Clock, class Duration>
  [[nodiscard]] bool wait_until(std::chrono::time_point<Clock, Duration> deadline) {
    const Seconds left = Seconds(deadline.time_since_epoch()) - Seconds(Clock::now().time_since_epoch());
    if (left < Seconds::zero()) return try_wait();
    if (left > for_ever) return wait(), true;
    std::unique_lock lock(mutex_);
    return changed_.wait_until(lock, deadline, Passage{*this, broadcasts_});
  }

 private:
  // Longer timeouts, such as duration::max(), would overflow the clock and expire at once.
  using Seconds = std::chrono::duration<double>;
  static constexpr Seconds for_ever = std::chrono::years(100);

  // One wait's attempt to get through, made under the lock.
  struct Passage {
    Signal& signal;
    std::uint64_t broadcasts_at_start;

    bool operator()() const {
      if (!signal.raised_) return signal.broadcasts_ != broadcasts_at_start;
      signal.raised_ = signal.reset_ == Reset::manual;
      return true;
    }
  };

  const Reset reset_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool raised_ = false;
  std::uint64_t broadcasts_ = 0;
};

}  // namespace ordo
