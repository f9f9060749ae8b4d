#include "runtime/loops.h"

#include <bit>
#include <cerrno>
#include <span>
#include <utility>

#include "engine/mix.h"
#include "runtime/fingerprint.h"

namespace ordo::runtime {

using engine::mix;

namespace {

// Time jumps by a millisecond, a second, and so on, before a loop that reads the clock counts as a wait.
constexpr int max_clock_jumps = 4;

}  // namespace

void LoopWatch::reset() {
  loops_.clear();
  operations_ = busiest_rounds_ = 0;
  written_size_ = 0;
  retries_.reset();
  section_ = {};
  kept_lock_ = 0;
  after_wait_ = abi::AfterWait::anything;
  at_gap_ = false;
  counted_site_ = busiest_site_ = cycle_site_ = nullptr;
}

std::uint64_t LoopWatch::state() {
  will_write(0, 0);
  return mix(static_cast<std::uint64_t>(memory_) + effects_, (memory_ >> 64) + errno);
}

void LoopWatch::will_read(Address address, std::size_t size) {
  retries_.will_read(address, size);
  const __uint128_t value = fingerprint(address, size);
  reads_ += static_cast<std::uint64_t>(value) ^ static_cast<std::uint64_t>(value >> 64);
}

void LoopWatch::will_write(Address address, std::size_t size) {
  memory_ += fingerprint(written_, written_size_) - fingerprint(address, size);
  written_ = address;
  written_size_ = size;
}

void LoopWatch::note_allocation(Address address, int sign) {
  effects_ += sign * weight(address + 1);
  note_residue();
}

void LoopWatch::adopt(Address address, std::size_t size) {
  memory_ += fingerprint(address, size) - fingerprint(address, size, true);
}

void LoopWatch::forget(Address address, std::size_t size) {
  will_write(0, 0);
  memory_ += fingerprint(address, size, true) - fingerprint(address, size);
}

void LoopWatch::note_busy(const abi::Site* site, std::uint32_t rounds) {
  if (rounds <= busiest_rounds_) return;
  busiest_rounds_ = rounds;
  busiest_site_ = site;
}

void LoopWatch::count_round(const abi::Site* site) {
  if (operations_ == counted_operations_) return;
  counted_operations_ = operations_;
  counted_rounds_ = site == counted_site_ ? counted_rounds_ + 1 : 0;
  counted_site_ = site;
  note_busy(site, counted_rounds_);
}

LoopWatch::Repeat LoopWatch::judge(Loop& loop, std::uint32_t clock_reads_then) {
  if (clock_reads_ == clock_reads_then || loop.clock_jumps == max_clock_jumps) return Repeat::yes;
  clock_jumps_ = loop.clock_jumps++;
  return Repeat::watching_clock;
}

LoopWatch::Repeat LoopWatch::begin_round(std::uint32_t& handle, std::uint64_t registers, const abi::Site* site,
                                         std::size_t& blocks) {
  const bool first = handle == 0;
  if (first) {
    if (!active()) written_size_ = 0;
    loops_.emplace_back(site);
    handle = depth();
  }
  // An exception may have left inner loops open.
  while (depth() > handle) loops_.pop_back();
  Loop& loop = loops_.back();
  const std::uint64_t header = mix(registers, state() + locks_);
  if (!first && header == loop.header && publications_ == loop.publications) blocks = loop.blocks;
  loop.header = header;
  loop.publications = publications_;
  loop.blocks = blocks;
  loop.reads = reads_;
  loop.first_operation_due = at_gap_ = true;
  loop.opens_section = first && !section_.has_read && section_.operations == operations_;

  // Brent's method: compare with the state at the last power of two.
  Repeat repeat = Repeat::no;
  if (first || loop.operations != operations_) {
    loop.idle_rounds = 0;
    note_busy(site, loop.busy_rounds++);
  } else if (loop.header == loop.stall_state) {
    repeat = judge(loop, loop.clock_reads);
  }
  if (std::has_single_bit(++loop.idle_rounds) || repeat != Repeat::no) {
    loop.stall_state = loop.header;
    loop.clock_reads = clock_reads_;
  }
  loop.operations = operations_;
  return repeat;
}

std::uint32_t LoopWatch::begin_attempt(bool first, RetryWatch::Attempt attempt) {
  if (!active()) written_size_ = 0;
  will_write(0, 0);
  attempt.memory = memory_;
  attempt.effects = effects_ + locks_ + clock_reads_ + errno;
  attempt.operations = operations_;
  return retries_.begin_attempt(first, attempt);
}

LoopWatch::Checkpoint LoopWatch::checkpoint(const Loop& loop, Point point) {
  const std::uint64_t now = state();
  return {mix(loop.header + (reads_ - loop.reads), now + locks_),
          now,
          reads_,
          operations_,
          residue_,
          clock_reads_,
          blocks_,
          early_wakes_,
          writes_,
          point,
          false,
          0};
}

LoopWatch::Checkpoint* LoopWatch::find(Loop& loop, const Checkpoint& now) {
  for (Checkpoint& then : loop.history) {
    if (then.signature == now.signature && then.point == now.point) return &then;
  }
  return nullptr;
}

LoopWatch::Repeat LoopWatch::compare(Loop& loop, Point point, engine::Cycle& cycle) {
  Checkpoint now = checkpoint(loop, point);
  Checkpoint* then = find(loop, now);
  if (then == nullptr) {
    loop.history.add(now);
    return Repeat::no;
  }

  const std::uint32_t length = operations_ - then->operations;
  const Repeat repeat = cycle.length == 0 && length - 1 < 0xffff ? judge(loop, then->clock_reads) : Repeat::no;
  if (repeat == Repeat::yes) {
    cycle = {static_cast<std::uint16_t>(length), then->visible, then->residue == residue_, then->blocks != blocks_,
             then->early_wakes != early_wakes_};
    cycle_site_ = loop.site;
    // Outer loops must see the same reads whether or not the engine keeps this cycle.
    const std::uint64_t dropped = reads_ - then->reads;
    for (Loop& inner : std::span(&loop, loops_.data() + depth())) inner.reads -= dropped;
    now.reads = reads_ -= dropped;
  }
  *then = now;
  return repeat;
}

engine::Cycle LoopWatch::cycle_from_spurious_failure() {
  if (!active() || !loops_.back().failed_spuriously) return {};
  const Checkpoint* then = find(loops_.back(), checkpoint(loops_.back(), Point::spurious_failure));
  const std::uint32_t length = then == nullptr ? 0 : operations_ - then->operations;
  // A shorter one is a whole round, and costs less as that.
  if (length < 2 || length > UINT16_MAX || then->clock_reads != clock_reads_) return {};
  return {.length = static_cast<std::uint16_t>(length), .visible = then->visible};
}

LoopWatch::Repeat LoopWatch::before_operation(engine::Operation& operation) {
  const std::uint64_t now = state();  // Before another thread can change what this one wrote.
  Repeat repeat = Repeat::no;
  if (operation.action == engine::Action::covered) return repeat;
  for (std::uint32_t i = depth(); i-- > 0;) {
    Loop& loop = loops_[i];
    if (std::exchange(loop.unlock_due, false))
      repeat = std::max(repeat, compare(loop, Point::after_unlock, operation.cycle));
    if (std::exchange(loop.first_operation_due, false))
      repeat = std::max(repeat, compare(loop, Point::first_operation, operation.cycle));
    if (!releases(operation.order)) continue;
    for (Checkpoint& checkpoint : loop.history) checkpoint.visible |= checkpoint.state != now;
  }
  return repeat;
}

void LoopWatch::after_operation(const engine::Operation& operation, const engine::Step& step) {
  retries_.note_operation(operation, step);
  if (operation.weak && !step.wrote && !step.retracted && active() && operation.guard.accepts(step.value)) {
    Loop& loop = loops_.back();
    const Checkpoint now = checkpoint(loop, Point::spurious_failure);
    Checkpoint* then = find(loop, now);
    then == nullptr ? loop.history.add(now) : * then = now;
    loop.failed_spuriously = true;
  }
  if (step.wrote) section_.lock = 0;
  writes_ += step.wrote && !operation.lock;
  publications_ += step.wrote && operation.size == sizeof(void*) && operation.operand >> 32 != 0;
  if (step.retracted) {
    for (Loop& loop : loops_) {
      loop.operations -= loop.operations == operations_;
      for (Checkpoint& checkpoint : loop.history) checkpoint.operations -= checkpoint.operations == operations_;
    }
  } else {
    ++operations_;
  }
  // A program cannot see how many others hold a shared lock.
  if (active()) reads_ += mix(operation.lock ? 0 : step.value, step.wrote);
}

void LoopWatch::note_unlock(Address lock, std::uint32_t taken_at) {
  locks_ -= weight(lock);
  if (lock == kept_lock_) locks_ -= weight(std::exchange(kept_lock_, 0));
  for (Loop& loop : loops_) {
    if (taken_at > loop.operations) continue;
    loop.unlock_due = at_gap_ = true;
    for (Checkpoint& checkpoint : loop.history) {
      if (checkpoint.point == Point::first_operation) checkpoint.signature = 0;
    }
  }
}

bool LoopWatch::only_came_to_wait(bool timed, Address mutex, Address guard, std::size_t size) {
  const abi::AfterWait after = std::exchange(after_wait_, abi::AfterWait::anything);
  if (after != (timed ? abi::AfterWait::predicate : abi::AfterWait::next_round) || !active()) return false;
  const Loop& loop = loops_.back();
  return (!timed || kept_lock_ == 0) && loop.opens_section && loop.operations == section_.operations &&
         section_.lock == mutex && section_.effects == effects_ + clock_reads_ &&
         (section_.end_written == 0 || (guard <= section_.first_written && section_.end_written <= guard + size));
}

LoopWatch::WaitPlan LoopWatch::plan_for_wait() {
  if (!active()) return {};
  Loop& loop = loops_.back();
  const Checkpoint now = checkpoint(loop, Point::wait);
  const Checkpoint* then = find(loop, now);
  if (then == nullptr) then = &loop.history.add(now);
  const bool unseen = !then->visible && then->writes == writes_ && then->clock_reads == clock_reads_;
  return {static_cast<int>(then - loop.history.begin()), then->plan, unseen ? operations_ - then->operations : 0};
}

void LoopWatch::keep_plan(const WaitPlan& plan, const engine::Step& step) {
  if (plan.place < 0) return;
  loops_.back().reads += mix(step.value, step.wrote);
  loops_.back().history.entries[plan.place].plan = plan.wake;
}

}  // namespace ordo::runtime
