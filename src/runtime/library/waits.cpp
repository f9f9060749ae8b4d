// Waits that end by a notification. Beside each object is a word with a bit for each sleeper.
//
// Any wait may end spuriously, so all that a thread can do after it is found by not sleeping at all. Really sleeping
// is explored only for the deadlock that may come of it: once the sleeper is woken, its future is `covered`, unless it
// used up a notification that another sleeper now lacks.
#include "runtime/library/waits.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <threads.h>

#include <bit>
#include <cerrno>
#include <mutex>

#include "runtime/atomics.h"
#include "runtime/library/library.h"
#include "runtime/library/locks.h"
#include "runtime/memory.h"
#include "runtime/time.h"

namespace ordo::runtime {

namespace {

enum class Wake : std::uint8_t { timeout, spurious, notification };

Value own_bit() { return Value{1} << run.current->id; }

Value change_sleepers(const volatile void* object, Update update, Value operand, Order order,
                      const char* action = nullptr) {
  return perform_beside(object, {.action = Action::update, .order = order, .update = update, .operand = operand},
                        action)
      .value;
}

void sleep_on(const volatile void* object, Order order, bool timed) {
  const Operation woken{
      .action = Action::load, .order = order, .blocking = true, .optional = timed, .guard = {own_bit(), 0, true}};
  if (perform_beside(object, woken, "wait").value == 0) covered();
  run.current->loops.note_effect();
}

void wake_one_of(const volatile void* object, Value sleepers, Order order) {
  while (sleepers != 0) {
    for (Value skipped = choose(std::popcount(sleepers)); skipped > 0; --skipped) sleepers &= sleepers - 1;
    const Value chosen = sleepers & -sleepers;
    sleepers = change_sleepers(object, Update::bit_and, ~chosen, order);
    if ((sleepers & chosen) != 0) return;
  }
}

// A second spurious wake-up in the same state would show nothing new, and nor would a second timeout.
Wake choose_wake(bool timed) {
  const bool again = run.current->loops.waited_here();
  if (!timed) return again || choose(2) == 1 ? Wake::notification : Wake::spurious;
  const Value choice = choose(again ? 2 : 3, true);
  return choice == 0 ? Wake::timeout : choice == 1 ? Wake::notification : Wake::spurious;
}

int wait_for_condition(const void* condition, pthread_mutex_t* mutex, const timespec* time) {
  will_read(condition, 1);
  const Nanoseconds deadline = time ? to_nanoseconds(time) : INT64_MAX;
  const bool timed = !is_forever(deadline);
  const Wake wake = choose_wake(timed);
  if (wake == Wake::notification) change_sleepers(condition, Update::bit_or, own_bit(), Order::relaxed);
  unlock_mutex(mutex);
  if (wake == Wake::notification) sleep_on(condition, Order::relaxed, timed);
  lock_mutex(mutex);
  if (run.recorder != nullptr && wake != Wake::notification) {
    run.recorder->remark(wake == Wake::timeout ? "the wait times out" : "the wait ends, notified or spuriously");
  }
  if (wake == Wake::timeout) pass_deadline(deadline);
  return wake == Wake::timeout ? ETIMEDOUT : 0;
}

// The mutex orders a condition variable's operations; the variable itself orders nothing.
int signal_condition(const void* condition) {
  will_read(condition, 1);
  wake_one_of(condition, perform_beside(condition, {.action = Action::load}, "notify").value, Order::relaxed);
  return 0;
}

int broadcast_condition(const void* condition) {
  will_read(condition, 1);
  perform_beside(condition, {.action = Action::update, .operand = 0, .guard = differs(0)}, "notify");
  return 0;
}

int touch_condition(void* condition) { return will_write(condition, 1), 0; }

// A future's state changes once and is always notified, so waiting for the value is exact.
bool wait_for_future(void*, unsigned* state, unsigned old, bool timed, std::int64_t seconds, std::int64_t nanoseconds) {
  const Nanoseconds deadline = to_nanoseconds(seconds, nanoseconds);
  if (timed && !is_forever(deadline) && choose(2, true) == 0) {
    pass_deadline(deadline);
    run.current->overshoot = 0;
    return false;
  }
  const Operation changed{
      .action = Action::load, .blocking = true, .optional = timed && !is_forever(deadline), .guard = differs(old)};
  perform_at(state, sizeof *state, changed, "wait");
  covered();
  return true;
}

long futex_wait(unsigned* word, unsigned expected, const timespec* time, bool absolute) {
  const Wake wake = choose_wake(time != nullptr);
  if (wake == Wake::timeout) {
    (absolute ? pass_deadline : sleep_for)(to_nanoseconds(time));
    errno = ETIMEDOUT;
    return -1;
  }
  if (wake == Wake::spurious) return 0;
  enter_wait(word);
  finish_wait(word, perform_at(word, sizeof *word, {.action = Action::load}).value == expected, time != nullptr);
  return 0;
}

long system_call(long number, unsigned* word, int operation, unsigned value, const timespec* time) {
  if (number == SYS_gettid) return run.current->id + 1;
  const int command = operation & FUTEX_CMD_MASK;
  if (number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET)) {
    return futex_wait(word, value, time, command == FUTEX_WAIT_BITSET);
  }
  if (number != SYS_futex || (command != FUTEX_WAKE && command != FUTEX_WAKE_BITSET)) refuse("this system call");
  if (value >= engine::max_threads) notify_waiters(word, true);
  for (unsigned i = 0; i < value && value < engine::max_threads; ++i) notify_waiters(word, false);
  return 0;
}

}  // namespace

// A waiter that comes after a notification must see what the notifier had written, hence acquire and release. That
// orders more than the standard does, but the executions in which the waiter never sleeps show all that it hides.
void enter_wait(const volatile void* object) { change_sleepers(object, Update::bit_or, own_bit(), Order::acquire); }

void finish_wait(const volatile void* object, bool sleep, bool timed) {
  if (sleep) return sleep_on(object, Order::acquire, timed);
  covered();
  change_sleepers(object, Update::bit_and, ~own_bit(), Order::relaxed);
}

void notify_waiters(const volatile void* object, bool all) {
  const Value sleepers = change_sleepers(object, Update::bit_and, all ? 0 : ~Value{0}, Order::release, "notify");
  if (!all) wake_one_of(object, sleepers, Order::release);
}

void bind_waits(Bindings& bindings) {
  bindings.add({"pthread_cond_wait", "cnd_wait"}, [](const void* condition, pthread_mutex_t* mutex) {
    return wait_for_condition(condition, mutex, nullptr);
  });
  bindings.add("_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE",
               [](const void* condition, std::unique_lock<std::mutex>& lock) {
                 wait_for_condition(condition, lock.mutex()->native_handle(), nullptr);
               });
  bindings.add("pthread_cond_timedwait", wait_for_condition);
  bindings.add("pthread_cond_clockwait",
               [](const void* condition, pthread_mutex_t* mutex, clockid_t, const timespec* time) {
                 return wait_for_condition(condition, mutex, time);
               });
  bindings.add("cnd_timedwait", [](const void* condition, pthread_mutex_t* mutex, const timespec* time) {
    return wait_for_condition(condition, mutex, time) != 0 ? thrd_timedout : thrd_success;
  });
  bindings.add({"pthread_cond_signal", "cnd_signal", "_ZNSt18condition_variable10notify_oneEv"}, signal_condition);
  bindings.add({"pthread_cond_broadcast", "cnd_broadcast", "_ZNSt18condition_variable10notify_allEv"},
               broadcast_condition);
  bindings.add({"pthread_cond_init", "pthread_cond_destroy", "cnd_init", "cnd_destroy", "_ZNSt18condition_variableC1Ev",
                "_ZNSt18condition_variableC2Ev", "_ZNSt18condition_variableD1Ev", "_ZNSt18condition_variableD2Ev"},
               touch_condition);
  bindings.add({"pthread_condattr_init", "pthread_condattr_destroy", "pthread_condattr_setclock"}, [] { return 0; });

  bindings.add({"_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_"
                "untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE",
                "_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_"
                "steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE"},
               wait_for_future);
  bindings.add("_ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj", [] {});
  bindings.add("syscall", system_call);
}

}  // namespace ordo::runtime
