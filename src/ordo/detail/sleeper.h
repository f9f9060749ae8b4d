// How a thread of the job system waits: briefly awake, because a wake-up costs more than a small list, then asleep.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <ordo/detail/processor.h>
#include <ordo/job_options.h>

namespace ordo::detail {

using Lock = std::unique_lock<std::mutex>;

// These locks are held for nanoseconds, and std::mutex sleeps at the first refusal. Backing off lets the
// holder keep the guarded state in its cache.
inline void acquire(Lock& lock, const Tuning& tuning) {
  for (unsigned round = 0; round < tuning.lock_spins; ++round) {
    if (lock.try_lock()) return;
    for (unsigned pause = 2U << std::min(round, 7U); pause > 0; --pause) relax();
  }
  lock.lock();
}

inline Lock locked(std::mutex& mutex, const Tuning& tuning) {
  Lock lock(mutex, std::defer_lock);
  acquire(lock, tuning);
  return lock;
}

// One thread's place to wait. Every call is made with the same mutex held.
class alignas(cache_line) Sleeper {
 public:
  // Drops the lock until rouse().
  void idle(Lock& lock, const Tuning& tuning) {
    // Relaxed, here and below: the flag only ends the spinning. The lock orders all that it stands for.
    idle_.store(true, std::memory_order_relaxed);
    if (tuning.idle_spins > 0) {
      lock.unlock();
      for (unsigned round = 0; round < tuning.idle_spins && is_idle(); ++round) {
        // The thread that we wait for may need this core.
        round % 64 == 63 ? std::this_thread::yield() : relax();
      }
      acquire(lock, tuning);
    }
    while (is_idle()) {
      asleep_ = true;
      roused_.wait(lock);
      asleep_ = false;
    }
  }

  void rouse() noexcept {
    idle_.store(false, std::memory_order_relaxed);
    if (asleep_) roused_.notify_one();
  }

  bool is_idle() const noexcept { return idle_.load(std::memory_order_relaxed); }
  bool is_asleep() const noexcept { return asleep_; }

  Sleeper* next_idle = nullptr;

 private:
  std::atomic<bool> idle_{false};
  bool asleep_ = false;
  std::condition_variable roused_;
};

}  // namespace ordo::detail
