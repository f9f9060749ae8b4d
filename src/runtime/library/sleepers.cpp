#include "runtime/library/sleepers.h"

#include <bit>

#include "runtime/execution.h"

namespace ordo::runtime {

Value change_sleepers(const volatile void* object, Update update, Value operand, Order order, const char* action) {
  return perform_beside(object, {.action = Action::update, .order = order, .update = update, .operand = operand},
                        action)
      .value;
}

bool sleep_on(const volatile void* object, Order order, bool timed) {
  const Operation woken{.action = Action::load,
                        .order = order,
                        .blocking = true,
                        .optional = timed,
                        .guard = {run.current->bit(), 0, true}};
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
Wake choose_wake(bool timed, bool rests) {
  Thread& thread = *run.current;
  LoopWatch::WaitPlan plan = thread.loops.plan_for_wait();
  auto wake = static_cast<Wake>(plan.wake);
  if (wake == Wake::undecided) {
    if (thread.must_sleep_in != 0) give_up_sleeping();
    wake = static_cast<Wake>(choose(2 + (timed && !rests), timed) + (timed ? 1 : 2));
  } else if (rests && !timed) {
    // Going round once more would add nothing, unless others can tell.
    plan.unseen != 0 ? run.waits->note_left_out_lock() : run.waits->note_doubt();
    if (plan.unseen != 0) leave_out_visit(thread.loops.operations() - plan.unseen);
    return Wake::notification;
  } else {
    thread.must_sleep_in = 0;
    if (!timed || wake != Wake::notification) return wake;
    if (choose(2, true) == 0) wake = Wake::timeout;
  }
  plan.wake = static_cast<std::uint8_t>(wake);
  thread.loops.keep_plan(plan, *run.step);
  return wake;
}

void give_up_sleeping() {
  run.current->must_sleep_in = 0;
  covered();
}

}  // namespace ordo::runtime
