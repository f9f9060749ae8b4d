// Tells when the threads that can still run will never leave their loops.
//
// A round is a stretch of one thread's operations that brings it back to an earlier state. The execution is stuck
// once every thread has done enough rounds in a row during which no thread did anything else, no free choice was
// made, and the atomics took no values that they had not had before.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_set>

#include "engine/operation.h"
#include "engine/relacy/scheduler.h"

namespace ordo::engine::relacy {

class SpinWatch {
 public:
  void begin(ThreadId thread);
  // Returns whether the operation completes a round.
  bool announce(ThreadId thread, Cycle cycle);
  void wrote(Value location, Value before, Value after);
  void woke(ThreadId thread) { active_ |= only(thread); }
  // Something happened that cannot happen again.
  void progress();
  // What follows might have gone otherwise.
  void restart();

  // The thread's rounds in a row, whatever the others did meanwhile.
  int streak(ThreadId thread) const { return loops_[thread].streak; }
  // Rounds since the last progress that ended with the atomics as they had been at an earlier one.
  int repeats() const { return repeats_; }
  // `certain` is for a verdict: it waits until threads that hinder each other have had every chance to get by.
  bool stuck(Threads runnable, bool certain);
  // Whether all these threads are in a library's wait.
  bool asleep(Threads threads) const;
  // Whether one of them goes round only because a timed wait does not time out.
  bool could_time_out(Threads threads) const;

 private:
  struct Loop {
    int streak = 0;
    int operations = 0;  // Since the last round ended.
    int longest = 0;     // Of the rounds in this streak.
    Cycle cycle{};
  };

  std::array<Loop, max_threads> loops_{};
  std::uint64_t values_ = 0;  // A digest of the atomics' latest values.
  std::unordered_set<std::uint64_t> seen_;
  int repeats_ = 0;

  // Since the last restart.
  std::array<int, max_threads> rounds_{};
  bool counted_ = false;
  bool changed_ = false;  // An atomic took another value.
  Threads active_ = 0;    // Ran or could have run.
};

}  // namespace ordo::engine::relacy
