// A short cut through condition variables, which shows that no wake-up is lost without searching the ways to be woken.
//
// Any wait may end spuriously, so all that a deadlock needs of a notification is that it has not reached the threads
// which sleep in the end. So a waiter either goes on at once or *rests* for good, and notifying is no operation. An
// execution is dropped when a notification must have woken a resting thread: it happens after that thread's wait, and
// is for all, or every other thread that ever waits there is resting or finished by then.
//
// If threads are stuck and some of them rest, another waiter may or may not have taken their notifications, and the
// search starts again with real sleep (library/sleepers.h). Who ever waits where is learnt as the search runs, so it
// also starts again when it finds a waiter that it had ruled out.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "runtime/layout.h"

namespace ordo::runtime {

enum class Sleep : std::uint8_t {
  rests,
  real,
  unabridged,  // Real, and no visit to the mutex is left out, since a try-lock might see it.
};

// What the processes of one pass know of the waits. It may lie in shared memory.
class Waits {
 public:
  // For each group of condition variables, one bit for each thread.
  using Waiters = std::array<std::uint64_t, 256>;
  struct Plan {
    Sleep sleep = Sleep::real;
    Waiters known{};
  };

  explicit Waits(const Plan& plan) : plan_(plan) {}

  Sleep sleep() const { return plan_.sleep; }
  // Whether what has been seen so far makes this pass worthless.
  bool refuted(bool tried_lock) const { return is_in_doubt() || surprised_ || (tried_lock && left_out_lock_); }
  // The plan to search again with, if so.
  std::optional<Plan> next_plan(bool tried_lock) const;
  // Whether that depends on executions which another shard may have.
  bool needs_whole_view() const;

  void note_left_out_lock() { raise(left_out_lock_); }
  // A timed wait that might have let time pass is taken not to wait at all, which only the clock can show.
  void note_left_out_time() { raise(left_out_time_); }
  void note_clock_read() { raise(read_clock_); }
  void note_doubt() { raise(in_doubt_); }
  void note_waiters(Address condition, std::uint64_t threads);
  // Assumes, unless it is known to be false, that none of the threads ever waits there.
  bool rule_out(Address condition, std::uint64_t threads);

 private:
  using SharedWaiters = std::array<std::atomic<std::uint64_t>, std::tuple_size_v<Waiters>>;

  static void raise(std::atomic<bool>& flag) {
    if (!flag) flag = true;
  }
  bool is_in_doubt() const { return in_doubt_ || (left_out_time_ && read_clock_); }
  void add(SharedWaiters& to, const SharedWaiters& opposite, std::size_t group, std::uint64_t threads);

  const Plan plan_;
  SharedWaiters seen_{};
  SharedWaiters ruled_out_{};
  std::atomic<bool> surprised_ = false;
  std::atomic<bool> in_doubt_ = false;
  std::atomic<bool> left_out_lock_ = false;
  std::atomic<bool> left_out_time_ = false;
  std::atomic<bool> read_clock_ = false;
};

// These two are for the model's fibers. The thread that begins to rest has yet to release its mutex.
void begin_rest(Address condition);
// Returns only if the notification may have missed every resting thread.
void notify_resting(Address condition, bool all);

}  // namespace ordo::runtime
