#include "runtime/touches.h"

#include <algorithm>
#include <span>

#include "engine/mix.h"
#include "runtime/execution.h"

namespace ordo::runtime {

using engine::Gap;

void Touches::reset(ThreadId thread) {
  static auto* const all = static_cast<Entry*>(reserve(sizeof(Entry) * capacity * engine::max_threads));
  *this = {};
  thread_ = thread;
  entries_ = all + std::size_t{capacity} * thread;
}

std::uint32_t Touches::first_after(std::uint32_t operations) const {
  std::uint32_t first = count_;
  while (first > 0 && entries_[first - 1].operations > operations) --first;
  return first;
}

void Touches::each_since(std::uint32_t operations, auto visit) const {
  constexpr std::uint32_t horizon = 32;
  constexpr std::size_t longest_round = 1 << 16;  // In bytes.
  if (count_ == capacity) return run.gaps->give_up();
  const std::uint32_t first = first_after(operations);
  std::uint32_t before = first;
  while (before > 0 && first - before < horizon && entries_[before - 1].operations == operations) --before;

  std::size_t bytes = 0;
  for (const Entry& entry : std::span(entries_ + first, entries_ + count_)) {
    if ((bytes += entry.size) > longest_round) return run.gaps->give_up();
    const auto is_same = [&](const Entry& other) {
      return other.address == entry.address && other.size == entry.size && other.touch == entry.touch;
    };
    // The first operation is announced whether the rest is left out or not.
    if (entry.operations == operations + 1 && entry.touch == Touch::atomic_read) continue;
    if (std::none_of(entries_ + before, entries_ + first, is_same)) visit(entry);
  }
}

void Touches::leave_out(std::uint32_t operations, std::uint8_t gap) const {
  each_since(operations, [&](const Entry& entry) {
    for (const std::uint8_t name : {gap, Gap::any_round})
      run.gaps->note(Gaps::Side::left_out, {run.current->id, name}, thread_, entry.touch, entry.address, entry.size);
  });
}

std::uint16_t Touches::leave_out_cycle(std::uint32_t operations) const {
  if (run.gaps == nullptr) return 0;
  const Entry* first = entries_ + first_after(operations);
  const bool begins_at_atomic =
      first != entries_ + count_ && first->operations == operations + 1 && first->touch > Touch::write;
  leave_out(operations, gap_before(operations, begins_at_atomic ? first->address : 0));
  if (last_read_.operations <= operations) return 0;

  const std::uint16_t name = 1 + engine::mix(last_read_.what, 0) % engine::Cycle::tails;
  std::uint16_t tail = 0;
  each_since(operations, [&](const Entry& entry) {
    // The operations after the last read are the lock's release, fences, and stores that the last round repeats.
    if (entry.operations < last_read_.operations || entry.touch > Touch::write) return;
    const bool locked = last_read_.locks && entry.operations == last_read_.operations;
    run.gaps->note(Gaps::Side::left_out, {run.current->id, Gap::of_tail(tail = name, locked)}, thread_, entry.touch,
                   entry.address, entry.size);
  });
  return tail;
}

void leave_out_visit(std::uint32_t operations) {
  if (run.gaps == nullptr) return;
  const Thread& thread = *run.current;
  // The thread itself takes the mutex straight away, or after it has planned an earlier wait and let go for that.
  for (std::uint32_t place = operations; place < operations + 3; ++place) {
    for (const HeldLock& lock : thread.locks) thread.touches.leave_out(operations, gap_before(place, lock.address));
  }
  run.visits.push_back({thread.touches, operations, run.accessor.clock[thread.id], thread.bit()});
}

void follow_visits() {
  const Thread& thread = *run.current;
  for (Visit& visit : run.visits) {
    if ((visit.followers & thread.bit()) != 0 || run.accessor.clock[visit.touches.thread()] <= visit.time) continue;
    visit.followers |= thread.bit();
    visit.touches.leave_out(visit.operations, gap_before(thread.loops.operations() - 1, thread.locks.back().address));
  }
}

}  // namespace ordo::runtime
