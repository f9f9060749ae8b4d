// The state of one round and of each of its threads.
//
// The code in this folder is linked into the user's program and is not instrumented. It keeps away from malloc,
// memcpy and the like, through which ThreadSanitizer would see its data and take its locks for synchronisation.
#pragma once

#include <sanitizer/tsan_interface.h>

#include <atomic>
#include <cstdint>

#include "runtime/stress/board.h"

extern "C" {
void __tsan_func_entry(void* caller);
void __tsan_func_exit();
}

namespace ordo::stress {

// Set before the program's own code runs. Until then `board` is null and nothing is injected.
struct Round {
  Board* board;
  std::uint64_t seed;
  bool stale_loads;
  std::atomic<unsigned> joined;
};
inline constinit Round round{};

struct Thread {
  ThreadRecord* record;  // Null in a thread that the C library started by itself.
  unsigned number;
  std::uint64_t draws;
  bool busy;  // In this folder's bookkeeping, which a signal handler must not enter again.
};
inline constinit thread_local Thread self{};

// From the calling thread's own sequence, which the seed determines.
unsigned random_below(unsigned limit);
inline bool one_in(unsigned odds) { return self.record != nullptr && random_below(odds) == 0; }

void enter_thread(unsigned number);

// Only the thread itself writes its counters.
inline void count(std::atomic<std::uint64_t> ThreadRecord::* counter) {
  if (self.record == nullptr) return;
  (self.record->*counter).store((self.record->*counter).load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

// A system call that neither ThreadSanitizer nor this folder intercepts. It returns minus the error.
long raw_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0);

// Keeps the caller's line in ThreadSanitizer's stacks, which would otherwise end in a wrapper.
class CalledFrom {
 public:
  explicit CalledFrom(void* return_address) { __tsan_func_entry(return_address); }
  ~CalledFrom() { __tsan_func_exit(); }
  CalledFrom(const CalledFrom&) = delete;
  CalledFrom& operator=(const CalledFrom&) = delete;
};

class SpinLock {
 public:
  void lock();
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace ordo::stress
