// Waits that end by a notification. Beside each object is a word with a bit for each sleeper.
//
// Any wait may end spuriously, so all that a thread can do after it is found by not sleeping at all: the thread is a
// loop that takes the mutex until its condition holds. Really sleeping is explored only for the deadlock that may come
// of it. A sleeper that is woken and leaves its loop is `covered`, unless it used up a notification while another
// sleeper got none.
//
// A thread that took the mutex only to wait needs no spurious wake-up at all: the executions in which it takes the
// mutex later cover those.
//
// Real sleep is costly, so condition variables are searched in the way of runtime/rests.h first.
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

enum class Wake : std::uint8_t { undecided, timeout, spurious, notification };

Value own_bit() { return Value{1} << run.current->id; }

Value change_sleepers(const volatile void* object, Update update, Value operand, Order order,
                      const char* action = nullptr) {
  return perform_beside(object, {.action = Action::update, .order = order, .update = update, .operand = operand},
                        action)
      .value;
}

// Returns whether others sleep on.
bool sleep_on(const volatile void* object, Order order, bool timed) {
  const Operation woken{
      .action = Action::load, .order = order, .blocking = true, .optional = timed, .guard = {own_bit(), 0, true}};
  return perform_beside(object, woken, "wait").value != 0;
}

void wake_one_of(const volatile void* object, Value sleepers, Order order) {
  while (sleepers != 0) {
    for (Value skipped = choose(std::popcount(sleepers)); skipped > 0; --skipped) sleepers &= sleepers - 1;
    const Value chosen = sleepers & -sleepers;
    sleepers = change_sleepers(object, Update::bit_and, ~chosen, order);
    if ((sleepers & chosen) != 0) return;
  }
}

// A wait that comes round again in the same state ends in the same way, since the first could have ended in any other.
// The exception is a timeout after notifications, which the thread may have taken from another waiter.
Wake choose_wake(bool timed, bool rests = false) {
  Thread& thread = *run.current;
  bool unseen = false;
  std::uint8_t* plan = thread.loops.plan_for_wait(unseen);
  auto wake = static_cast<Wake>(plan ? *plan : 0);
  if (wake == Wake::undecided) {
    if (thread.must_sleep_in != 0) give_up_sleeping();
    wake = static_cast<Wake>(choose(2 + (timed && !rests), timed) + (timed ? 1 : 2));
  } else if (rests && !timed) {
    // Going round once more would add nothing, unless others can tell.
    unseen ? run.waits->note_left_out_lock() : run.waits->note_doubt();
    return Wake::notification;
  } else {
    thread.must_sleep_in = 0;
    if (!timed || wake != Wake::notification) return wake;
    if (choose(2, true) == 0) wake = Wake::timeout;
  }
  if (plan != nullptr) thread.loops.note_plan(*run.step);
  if (plan != nullptr) *plan = static_cast<std::uint8_t>(wake);
  return wake;
}

// A second word tells whether any thread has slept here that might have to sleep again after its wake-up.
const void* late_sleepers(const void* condition) { return static_cast<const char*>(condition) + 1; }

void use_condition(const void* condition) {
  will_read(condition, 1);
  run.used_conditions = true;
}

[[noreturn]] void rest(const void* condition, pthread_mutex_t* mutex) {
  begin_rest(address_of(condition));
  run.current->loops.leave(1);  // Or the engine would take this round back.
  unlock_mutex(mutex);
  perform_beside(condition, {.action = Action::load, .blocking = true, .guard = differs(0)}, "wait");
  __builtin_unreachable();
}

int wait_for_condition(const void* condition, pthread_mutex_t* mutex, const timespec* time,
                       const std::unique_lock<std::mutex>* guard) {
  const bool only_waits =
      run.current->loops.only_came_to_wait(address_of(mutex), address_of(guard), guard ? sizeof *guard : 0) &&
      time == nullptr && run.waits->sleep() != Sleep::unabridged;
  use_condition(condition);
  const Nanoseconds deadline = time ? to_nanoseconds(time) : INT64_MAX;
  const bool timed = !is_forever(deadline);
  const bool rests = run.waits->sleep() == Sleep::rests;
  if (only_waits) run.waits->note_left_out_lock();
  if (rests) run.waits->note_waiters(address_of(condition), own_bit() | run.symmetry.stand_ins(run.current->id));
  const Wake wake = only_waits ? Wake::notification : choose_wake(timed, rests);
  if (wake == Wake::notification && rests) rest(condition, mutex);
  if (wake == Wake::notification && !only_waits)
    change_sleepers(late_sleepers(condition), Update::bit_or, 1, Order::relaxed);
  if (wake == Wake::notification) change_sleepers(condition, Update::bit_or, own_bit(), Order::relaxed);
  if (!timed) run.current->loops.note_blocked();
  unlock_mutex(mutex);
  if (wake == Wake::notification && !sleep_on(condition, Order::relaxed, timed)) {
    run.current->must_sleep_in = only_waits ? 0 : run.current->loops.depth();
    if (run.current->must_sleep_in == 0) covered();
  } else if (wake == Wake::notification && timed && choose(2) == 1) {
    pass_deadline(deadline);  // The C++ library goes by the clock, and will call this a timeout.
  }
  lock_mutex(mutex, timed && wake != Wake::timeout);
  if (run.recorder != nullptr && wake != Wake::notification) {
    run.recorder->remark(wake == Wake::timeout ? "the wait times out" : "the wait ends, notified or spuriously");
  }
  if (wake == Wake::timeout) pass_deadline(deadline);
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
  if (time == nullptr) run.current->loops.note_blocked();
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
  if (number == SYS_gettid) return run.symmetry.note_identity_used(run.current->id), run.current->id + 1;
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
  if (sleep) return sleep_on(object, Order::acquire, timed) ? run.current->loops.note_effect() : covered();
  covered();
  change_sleepers(object, Update::bit_and, ~own_bit(), Order::relaxed);
}

void notify_waiters(const volatile void* object, bool all) {
  const Value sleepers = change_sleepers(object, Update::bit_and, all ? 0 : ~Value{0}, Order::release, "notify");
  if (sleepers != 0 && (all || std::has_single_bit(sleepers))) covered();
  if (!all) wake_one_of(object, sleepers, Order::release);
}

void give_up_sleeping() {
  run.current->must_sleep_in = 0;
  covered();
}

void bind_waits(Bindings& bindings) {
  bindings.add({"pthread_cond_wait", "cnd_wait"}, [](const void* condition, pthread_mutex_t* mutex) {
    return wait_for_condition(condition, mutex, nullptr, nullptr);
  });
  bindings.add("_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE",
               [](const void* condition, std::unique_lock<std::mutex>& lock) {
                 wait_for_condition(condition, lock.mutex()->native_handle(), nullptr, &lock);
               });
  bindings.add("pthread_cond_timedwait", [](const void* condition, pthread_mutex_t* mutex, const timespec* time) {
    return wait_for_condition(condition, mutex, time, nullptr);
  });
  bindings.add("pthread_cond_clockwait",
               [](const void* condition, pthread_mutex_t* mutex, clockid_t, const timespec* time) {
                 return wait_for_condition(condition, mutex, time, nullptr);
               });
  bindings.add("cnd_timedwait", [](const void* condition, pthread_mutex_t* mutex, const timespec* time) {
    return wait_for_condition(condition, mutex, time, nullptr) != 0 ? thrd_timedout : thrd_success;
  });
  bindings.add({"pthread_cond_signal", "cnd_signal", "_ZNSt18condition_variable10notify_oneEv"},
               [](const void* condition) { return notify_condition(condition, false); });
  bindings.add({"pthread_cond_broadcast", "cnd_broadcast", "_ZNSt18condition_variable10notify_allEv"},
               [](const void* condition) { return notify_condition(condition, true); });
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
