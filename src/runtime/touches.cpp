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
  entries_ = all + std::size_t{capacity} * thread;
}

void Touches::each_since(std::uint32_t operations, auto visit) const {
  constexpr std::uint32_t horizon = 32;
  constexpr std::size_t longest_round = 1 << 16;  // In bytes.
  if (count_ == capacity) return run.gaps->give_up();
  std::uint32_t first = count_;
  while (first > 0 && entries_[first - 1].operations > operations) --first;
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

void Touches::leave_out(std::uint32_t operations, int places) const {
  if (run.gaps == nullptr) return;
  each_since(operations, [&](const Entry& entry) {
    const auto note = [&](std::uint16_t name) {
      run.gaps->note(Gaps::Side::left_out, {run.current->id, name}, entry.touch, entry.address, entry.size);
    };
    for (int place = 0; place < places; ++place) note(Gap::before_operation(operations + place));
    note(Gap::any_round);
  });
}

std::uint16_t Touches::leave_out_cycle(std::uint32_t operations) const {
  if (run.gaps == nullptr) return 0;
  leave_out(operations);
  if (last_read_.operations <= operations) return 0;

  const std::uint16_t name = 1 + engine::mix(last_read_.what, 0) % engine::Cycle::tails;
  std::uint16_t tail = 0;
  each_since(operations, [&](const Entry& entry) {
    // The operations after the last read are the lock's release, fences, and stores that the last round repeats.
    if (entry.operations < last_read_.operations || entry.touch > Touch::write) return;
    const bool locked = last_read_.locks && entry.operations == last_read_.operations;
    run.gaps->note(Gaps::Side::left_out, {run.current->id, Gap::of_tail(tail = name, locked)}, entry.touch,
                   entry.address, entry.size);
  });
  return tail;
}

}  // namespace ordo::runtime
