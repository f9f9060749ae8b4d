// Condition variables. A waiter is a loop that takes the mutex until its condition holds.
//
// A thread that took the mutex only to wait needs no spurious wake-up at all: the executions in which it takes the
// mutex later cover those. For the same reason such a thread can time out without letting go of the mutex.
//
// Real sleep (sleepers.h) is costly, so they are searched in the way of runtime/rests.h first.
#include <threads.h>

#include <bit>
#include <cerrno>
#include <mutex>

#include "runtime/library/library.h"
#include "runtime/library/locks.h"
#include "runtime/library/sleepers.h"
#include "runtime/memory.h"
#include "runtime/time.h"

namespace ordo::runtime {

namespace {

// A second word tells whether any thread has slept here that might have to sleep again after its wake-up.
const void* late_sleepers(const void* condition) { return static_cast<const char*>(condition) + 1; }

void use_condition(const void* condition) {
  will_read(condition, 1);
  run.used_conditions = true;
}

// How a wait treats its lock. The functions are the model's; see instrument/include/ordo/condition_variable_any.h.
struct AnyLock {
  void (*unlock)(void*) = nullptr;  // Null for a mutex.
  void (*lock)(void*) = nullptr;
  // Calls `sleep`, while a request to stop notifies the condition variable.
  void (*stoppably)(const void* token, const void* condition, void (*sleep)(void*), void* argument) = nullptr;
};

struct Waiter {
  void unlock() const { any.unlock != nullptr ? any.unlock(lock) : void(unlock_mutex(mutex())); }
  void relock(bool optional) const { any.lock != nullptr ? any.lock(lock) : void(lock_mutex(mutex(), optional)); }
  pthread_mutex_t* mutex() const { return static_cast<pthread_mutex_t*>(lock); }

  const void* condition;
  void* lock;
  const timespec* time = nullptr;
  const std::unique_lock<std::mutex>* guard = nullptr;
  const void* stop_token = nullptr;
  AnyLock any{};
};

struct Sleeper {
  // From when the thread is known as a sleeper until it is woken.
  static void sleep(void* argument) {
    auto& [waiter, timed, only_waits, is_late] = *static_cast<Sleeper*>(argument);
    waiter.unlock();
    if (run.waits->sleep() == Sleep::rests) {
      perform_beside(waiter.condition, {.action = Action::load, .blocking = true, .guard = differs(0)}, "wait");
    } else if (!sleep_on(waiter.condition, Order::relaxed, timed)) {
      run.current->must_sleep_in = only_waits ? 0 : run.current->loops.depth();
      if (run.current->must_sleep_in == 0) covered();
    } else {
      is_late = timed && choose(2) == 1;
    }
  }

  void await_notification() {
    if (run.waits->sleep() == Sleep::rests) {
      begin_rest(address_of(waiter.condition));
      run.current->loops.leave(1);  // Or the engine would take this round back.
    } else {
      if (!only_waits) change_sleepers(late_sleepers(waiter.condition), Update::bit_or, 1, Order::relaxed);
      change_sleepers(waiter.condition, Update::bit_or, run.current->bit(), Order::relaxed);
    }
    waiter.stop_token == nullptr ? sleep(this) : waiter.any.stoppably(waiter.stop_token, waiter.condition, sleep, this);
  }

  const Waiter& waiter;
  bool timed;
  bool only_waits;
  bool is_late = false;  // The C++ library goes by the clock, and will call the notification a timeout.
};

// Whether the thread's visit to the mutex so far is left out, since it might as well have come when the wait ends.
bool leaves_out_visit(const Waiter& waiter, bool timed) {
  LoopWatch& loops = run.current->loops;
  const bool came_to_wait =
      waiter.time != nullptr
          ? loops.only_came_to_wait(true, address_of(waiter.lock), address_of(waiter.time), sizeof *waiter.time) &&
                timed
          : loops.only_came_to_wait(false, address_of(waiter.lock), address_of(waiter.guard),
                                    waiter.guard != nullptr ? sizeof *waiter.guard : 0);
  // A timed waiter that really sleeps may take another's notification.
  if (!came_to_wait || waiter.any.lock != nullptr || run.waits->sleep() > (timed ? Sleep::rests : Sleep::real))
    return false;
  run.waits->note_left_out_lock();
  leave_out_visit(loops.section_start() - 1);
  if (timed) {
    run.waits->note_left_out_time();
    loops.note_timeout_in_place();
  }
  return true;
}

int wait_for_condition(const Waiter& waiter) {
  use_condition(waiter.condition);
  const Nanoseconds deadline = waiter.time ? to_nanoseconds(waiter.time) : INT64_MAX;
  const bool timed = !is_forever(deadline);
  const bool only_waits = leaves_out_visit(waiter, timed);
  const bool rests = run.waits->sleep() == Sleep::rests;
  if (rests)
    run.waits->note_waiters(address_of(waiter.condition), run.current->bit() | run.symmetry.stand_ins(run.current->id));
  const Wake wake = !only_waits ? choose_wake(timed, rests) : timed ? Wake::timeout : Wake::notification;
  if (!timed) run.current->loops.note_blocked();
  if (timed && wake != Wake::timeout) run.current->loops.note_early_wake();
  Sleeper sleeper{waiter, timed, only_waits};
  if (!only_waits || !timed) {
    wake == Wake::notification ? sleeper.await_notification() : waiter.unlock();
    waiter.relock(timed && wake != Wake::timeout);
  } else if (run.recorder != nullptr) {
    run.recorder->note_at("wait", address_of(waiter.condition));
  }
  if (run.recorder != nullptr && wake != Wake::notification) {
    run.recorder->remark(wake == Wake::timeout ? "the wait times out" : "the wait ends, notified or spuriously");
  }
  if (wake == Wake::timeout || sleeper.is_late) pass_deadline(deadline);
  return wake == Wake::timeout ? ETIMEDOUT : 0;
}

// The mutex orders a condition variable's operations; the variable itself orders nothing.
int notify_condition(const void* condition, bool all) {
  use_condition(condition);
  if (run.waits->sleep() == Sleep::rests) {
    if (run.recorder != nullptr) run.recorder->note_at("notify", address_of(condition));
    return notify_resting(address_of(condition), all), 0;
  }
  const Value sleepers = perform_beside(condition, {.action = Action::load}, "notify").value;
  if (sleepers == 0) return 0;
  // Reading 0 here although a late sleeper is among them loses nothing: another execution reads the 1.
  if ((all || std::has_single_bit(sleepers)) &&
      perform_beside(late_sleepers(condition), {.action = Action::load}).value == 0)
    covered();
  if (all) change_sleepers(condition, Update::exchange, 0, Order::relaxed);
  if (!all) wake_one_of(condition, sleepers, Order::relaxed);
  return 0;
}

int touch_condition(void* condition) { return will_write(condition, 1), 0; }

}  // namespace

void bind_conditions(Bindings& bindings) {
  bindings.add({"pthread_cond_wait", "cnd_wait"},
               [](const void* condition, pthread_mutex_t* mutex) { return wait_for_condition({condition, mutex}); });
  bindings.add("_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE",
               [](const void* condition, std::unique_lock<std::mutex>& lock) {
                 wait_for_condition({condition, lock.mutex()->native_handle(), nullptr, &lock});
               });
  bindings.add("pthread_cond_timedwait", [](const void* condition, pthread_mutex_t* mutex, const timespec* time) {
    return wait_for_condition({condition, mutex, time});
  });
  bindings.add("pthread_cond_clockwait",
               [](const void* condition, pthread_mutex_t* mutex, clockid_t, const timespec* time) {
                 return wait_for_condition({condition, mutex, time});
               });
  bindings.add("cnd_timedwait", [](const void* condition, pthread_mutex_t* mutex, const timespec* time) {
    return wait_for_condition({condition, mutex, time}) != 0 ? thrd_timedout : thrd_success;
  });
  bindings.add("__ordo_condition_variable_wait",
               [](const void* condition, const AnyLock* any, void* lock, const void* token, const timespec* time) {
                 wait_for_condition({condition, lock, time, nullptr, token, *any});
               });
  bindings.add({"pthread_cond_signal", "cnd_signal", "_ZNSt18condition_variable10notify_oneEv"},
               [](const void* condition) { return notify_condition(condition, false); });
  bindings.add({"pthread_cond_broadcast", "cnd_broadcast", "_ZNSt18condition_variable10notify_allEv"},
               [](const void* condition) { return notify_condition(condition, true); });
  bindings.add({"pthread_cond_init", "pthread_cond_destroy", "cnd_init", "cnd_destroy", "_ZNSt18condition_variableC1Ev",
                "_ZNSt18condition_variableC2Ev", "_ZNSt18condition_variableD1Ev", "_ZNSt18condition_variableD2Ev"},
               touch_condition);
  bindings.add({"pthread_condattr_init", "pthread_condattr_destroy", "pthread_condattr_setclock"}, [] { return 0; });
}

}  // namespace ordo::runtime
