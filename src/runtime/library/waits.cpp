// Futexes, atomic waits and futures. They sleep as sleepers.h says.
#include "runtime/library/waits.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <bit>
#include <cerrno>

#include "runtime/atomics.h"
#include "runtime/library/library.h"
#include "runtime/library/sleepers.h"
#include "runtime/memory.h"
#include "runtime/time.h"

namespace ordo::runtime {

namespace {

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
void enter_wait(const volatile void* object) {
  change_sleepers(object, Update::bit_or, run.current->bit(), Order::acquire);
}

void finish_wait(const volatile void* object, bool sleep, bool timed) {
  if (sleep) return sleep_on(object, Order::acquire, timed) ? run.current->loops.note_effect() : covered();
  covered();
  change_sleepers(object, Update::bit_and, ~run.current->bit(), Order::relaxed);
}

void notify_waiters(const volatile void* object, bool all) {
  const Value sleepers = change_sleepers(object, Update::bit_and, all ? 0 : ~Value{0}, Order::release, "notify");
  if (sleepers != 0 && (all || std::has_single_bit(sleepers))) covered();
  if (!all) wake_one_of(object, sleepers, Order::release);
}

void bind_waits(Bindings& bindings) {
  bindings.add({"_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_"
                "untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE",
                "_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_"
                "steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE"},
               wait_for_future);
  bindings.add("_ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj", [] {});
  bindings.add("syscall", system_call);
}

}  // namespace ordo::runtime
