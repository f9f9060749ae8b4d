#include "runtime/gaps.h"

#include <array>
#include <bit>

#include "engine/mix.h"
#include "runtime/execution.h"

namespace ordo::runtime {

using engine::Gap;

namespace {

// A long access is noted in blocks as far as it fills them.
constexpr std::size_t block_size = 256;
constexpr int most_probes = 32;

constexpr int shift_of(Gaps::Side side, Touch touch) {
  return 32 * static_cast<int>(side) + 8 * static_cast<int>(touch);
}

// By touch, the lowest bit of each that it conflicts with.
constexpr std::array<std::uint64_t, 4> conflicts{0x01000100, 0x01010101, 0x00000100, 0x00000101};

ThreadId first_twin(ThreadId thread) {
  return std::countr_zero(run.symmetry.stand_ins(thread) | run.threads[thread].bit());
}

// Twins may have changed places from one execution to another, so only whether the memory is the thread's own counts.
std::uint64_t name_of(Gap gap, Address& address) {
  std::uint64_t name = gap.name << 8 | first_twin(gap.thread);
  if (!in_regions(address)) return engine::mix(name, 0);
  const ThreadId owner = owner_of(address);
  address -= stack_top(owner) - stack_top(0);
  return engine::mix(name, owner == gap.thread ? 1 : 2 + first_twin(owner));
}

}  // namespace

void Gaps::note(Side side, Gap gap, Touch touch, Address address, std::size_t size) {
  // A tail is noted before anything can follow it, and by the same process.
  const bool keeps = side == Side::left_out || gap.name <= Gap::any_round;
  if (side == Side::made && keeps && !noted_made_) noted_made_ = true;
  const std::uint64_t name = name_of(gap, address);
  for (const Address end = address + size; address < end;) {
    const bool fills_block = side == Side::made && address % block_size == 0 && end - address >= block_size;
    if (fills_block || side == Side::left_out)
      note_bytes(engine::mix(~name, address / block_size), side, touch, 1, keeps);
    if (!fills_block) note_bytes(engine::mix(name, address / 8), side, touch, bytes_of_word(address, end), keeps);
    address = fills_block ? address + block_size : (address | 7) + 1;
  }
}

void Gaps::note_bytes(std::uint64_t key, Side side, Touch touch, std::uint8_t bytes, bool keeps) {
  for (int probe = 0; probe < most_probes && !refuted_; ++probe) {
    Entry& entry = entries_[(key / 2 + probe) % capacity];
    const std::atomic_ref known(entry.key), all_bytes(entry.bytes);
    std::uint64_t found = known;
    if (found == 0 && !keeps) return;
    if (found == 0 && known.compare_exchange_strong(found, key | 1)) found = key | 1;
    if (found != (key | 1)) continue;
    const std::uint64_t own = std::uint64_t{bytes} << shift_of(side, touch);
    if (keeps && (all_bytes & own) != own) all_bytes |= own;
    const std::uint64_t others = all_bytes >> shift_of(side == Side::made ? Side::left_out : Side::made, Touch::read);
    if ((others & conflicts[static_cast<int>(touch)] * bytes) == 0) return;
    break;
  }
  give_up();
}

void note_near_gaps(Touch touch, Address address, std::size_t size) {
  if (!run.open_gaps) {
    const HostScope host;
    run.open_gaps = run.engine->open_gaps();
    run.near_gaps = !run.open_gaps->empty();
  }
  for (const Gap gap : *run.open_gaps) run.gaps->note(Gaps::Side::made, gap, touch, address, size);
}

}  // namespace ordo::runtime
