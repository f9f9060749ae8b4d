// The functions that instrumented code calls. instrument/pass/ and instrument/include/ declare them by name.
#include "runtime/hooks.h"

#include <string>

#include "engine/mix.h"
#include "runtime/atomics.h"
#include "runtime/library/sleepers.h"
#include "runtime/library/waits.h"
#include "runtime/memory.h"
#include "runtime/time.h"

using namespace ordo;
using namespace ordo::runtime;

namespace {

// Like the compiler, takes anything that is no order as seq_cst.
Order order_of(int order) { return static_cast<Order>(std::min<unsigned>(order & 0xff, __ATOMIC_SEQ_CST)); }

const Step& perform_users(const volatile void* pointer, std::size_t size, Operation&& operation) {
  apply_site(operation);
  return perform_at(pointer, size, std::forward<Operation>(operation));
}

void spend_round() {
  if (--run.rounds_left > 0) return;
  run.in_model = false;
  stop({.verdict = Verdict::incomplete, .message = "this loop does not seem to end"});
}

}  // namespace

extern "C" {

void __ordo_read(const void* pointer, std::size_t size, const ordo::abi::Site* site) {
  access<Shadow::Kind::read>(pointer, size, site);
}
void __ordo_write(void* pointer, std::size_t size, const ordo::abi::Site* site) {
  access<Shadow::Kind::write>(pointer, size, site);
}
void __ordo_read_text(const char* text) {
  if (text != nullptr) will_read_text(text);
}
void __ordo_read_string(const std::string* text) { will_read(text->data(), text->size()); }
void __ordo_begin_scope(void* pointer, std::size_t size, const ordo::abi::Site* site) {
  begin_scope(pointer, size, site, true);
}
void __ordo_begin_argument(void* pointer, std::size_t size) { begin_scope(pointer, size, nullptr, false); }
void __ordo_end_scope(void* pointer, std::size_t size) { end_scope(pointer, size); }
void __ordo_refuse(const char* what) { refuse(what); }

Value __ordo_load(const void* pointer, std::size_t size, int order) {
  return perform_users(pointer, size, {.action = Action::load, .order = order_of(order)}).value;
}
void __ordo_store(void* pointer, std::size_t size, Value value, int order) {
  perform_users(pointer, size,
                {.action = Action::store,
                 .order = order_of(order),
                 .repeated = (order & ordo::abi::repeated_flag) != 0,
                 .operand = value});
}
Value __ordo_update(void* pointer, std::size_t size, int update, Value operand, int order) {
  return perform_users(pointer, size,
                       {.action = Action::update,
                        .order = order_of(order),
                        .update = static_cast<Update>(update),
                        .operand = operand})
      .value;
}
Exchanged __ordo_compare_exchange(void* pointer, std::size_t size, Value expected, Value desired, int success,
                                  int failure) {
  const bool weak = (success & ordo::abi::weak_flag) != 0;
  if (const engine::Cycle cycle = weak ? run.current->loops.cycle_from_spurious_failure() : engine::Cycle();
      cycle.length != 0) {
    covered(cycle);
  }
  const Step& step = perform_users(pointer, size,
                                   {.action = Action::update,
                                    .order = order_of(success),
                                    .failure_order = order_of(failure),
                                    .weak = weak,
                                    .operand = desired,
                                    .guard = equals(expected)});
  return {step.value, step.wrote};
}
void __ordo_fence(int order) { fence(order_of(order)); }

std::uint32_t __ordo_begin_round(std::uint32_t handle, std::uint64_t registers) {
  spend_round();
  // The library has had its look at the clock. Another would push each round's deadline further than the last.
  if (called_directly()) run.current->overshoot = 0;
  std::size_t blocks = run.current->blocks.size();
  const LoopWatch::Repeat repeat = run.current->loops.begin_round(handle, registers, current_site(), blocks);
  if (blocks != run.current->blocks.size()) rewind_heap(blocks);
  if (repeat == LoopWatch::Repeat::watching_clock) jump_clock();
  if (repeat == LoopWatch::Repeat::yes) {
    Operation operation{.action = Action::stall};
    if (run.recorder != nullptr) run.recorder->announce(operation, "wait", 0, 0);
    perform(operation);
  }
  return handle;
}
std::uint64_t __ordo_begin_attempt(std::uint32_t handle, std::uint64_t registers, int carries_expected,
                                   Value expected) {
  const std::uint32_t length = run.current->loops.begin_attempt(
      handle == 0, {.registers = registers, .carries_expected = carries_expected != 0, .expected = expected});
  if (length != 0 && length <= UINT16_MAX) covered({.length = static_cast<std::uint16_t>(length)});
  return engine::mix(registers, expected);
}
void __ordo_will_repeat(void* pointer, std::size_t size) {
  if (is_checked(address_of(pointer))) run.current->loops.will_repeat(address_of(pointer), size);
}
void __ordo_count_round() {
  spend_round();
  run.current->loops.count_round(current_site());
}
void __ordo_leave_loop(std::uint32_t handle) {
  run.current->loops.leave(handle);
  if (handle <= run.current->must_sleep_in) give_up_sleeping();
}
void __ordo_before_wait(std::uint32_t handle, std::uint64_t live, int after) {
  run.current->loops.before_wait(handle, live, static_cast<ordo::abi::AfterWait>(after));
}
std::uint64_t __ordo_mix(std::uint64_t first, std::uint64_t second) { return engine::mix(first, second); }

std::uint64_t __ordo_label_at(const void* pointer, std::size_t size) {
  return run.labels.at(run.current->id, address_of(pointer), size);
}
void __ordo_set_label(const void* pointer, std::size_t size, std::uint64_t label) {
  run.labels.set(run.current->id, address_of(pointer), size, label);
}
void __ordo_copy_labels(const void* to, const void* from, std::size_t size, std::uint64_t extra) {
  run.labels.copy(run.current->id, address_of(to), address_of(from), size, extra);
}

void __ordo_sleep(long long nanoseconds) { sleep_for(nanoseconds); }
void __ordo_blocked() { run.current->loops.note_blocked(); }
void __ordo_enter_wait(const volatile void* pointer) { enter_wait(pointer); }
void __ordo_finish_wait(const volatile void* pointer, bool sleep) { finish_wait(pointer, sleep, false); }
void __ordo_notify(const volatile void* pointer, bool all) { notify_waiters(pointer, all); }

void __ordo_assume(int condition) {
  if (condition == 0) discard();
}
int __ordo_choose(int count) {
  if (count < 1) fail(FailureKind::crash, "ordo_choose needs a count of at least 1");
  const int choice = static_cast<int>(choose(count));
  if (run.recorder != nullptr) run.recorder->note("choose", choice);
  return choice;
}

}  // extern "C"
