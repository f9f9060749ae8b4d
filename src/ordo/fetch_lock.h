// A one-byte lock for a few instructions' work, meant to be tried: a thread that loses it turns to something else.
//
// Any thread may call try_lock() or lock(); only the holder may call unlock(). Everything done before an unlock is
// visible to the next holder. The lock is neither recursive nor fair. It may be destroyed as soon as it is unlocked.
//
// A failed attempt leaves the lock as it found it, so losers cannot turn each other away: it cannot livelock.
#pragma once

#include <atomic>
#include <thread>

namespace ordo {

class FetchLock {
 public:
  // Never blocks. Like std::mutex::try_lock, it may fail just after another thread's unlock.
  [[nodiscard]] bool try_lock() noexcept {
    // Relaxed: this look only spares the holder's cache line a write.
    if (held_.load(std::memory_order_relaxed)) return false;
    // Acquire: we must see what the last holder did before unlock(). Weakening it fails models/fetch_lock_excludes.cpp.
    return !held_.exchange(true, std::memory_order_acquire);
  }

  // Yields until the lock is free, and never sleeps: a lock that is held for long should be a std::mutex.
  void lock() noexcept {
    while (!try_lock()) std::this_thread::yield();
  }

  void unlock() noexcept {
    // Release: the next try_lock() must see what we did. Weakening it fails models/fetch_lock_excludes.cpp.
    held_.store(false, std::memory_order_release);
  }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace ordo
