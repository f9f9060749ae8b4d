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

// By touch, the lowest bit of each that it conflicts with.
constexpr std::array<std::uint64_t, 4> conflicts{0x01000100, 0x01010101, 0x00000100, 0x00000101};

// The thread itself included.
std::uint64_t twins_of(ThreadId thread) { return run.symmetry.stand_ins(thread) | run.threads[thread].bit(); }
ThreadId first_twin(ThreadId thread) { return std::countr_zero(twins_of(thread)); }

}  // namespace

// Twins may have changed places from one execution to another, so they all go by the name of the first. What a round
// touches of its own thread's memory has a name apart, which only accesses to another's memory are noted under.
void Gaps::note(Side side, Gap gap, ThreadId thread, Touch touch, Address address, std::size_t size) {
  // A tail is noted before anything can follow it, and by the same process.
  const Access access{side, thread, touch, side == Side::left_out || gap.name <= Gap::any_round};
  if (side == Side::made && access.is_kept && !noted_made_) noted_made_ = true;
  const std::uint64_t name = gap.name << 8 | first_twin(gap.thread);
  if (!in_regions(address)) return note_range(engine::mix(name, 0), access, address, size);

  const ThreadId owner = owner_of(address);
  const auto note_as = [&](bool own) {
    note_range(engine::mix(name, 2 * first_twin(owner) + own + 1), access, address - (stack_top(owner) - stack_top(0)),
               size);
  };
  note_as(side == Side::left_out && owner == thread);
  if (side == Side::made && owner != thread) note_as(true);
}

void Gaps::note_range(std::uint64_t name, Access access, Address address, std::size_t size) {
  for (const Address end = address + size; address < end;) {
    const bool fills_block = access.side == Side::made && address % block_size == 0 && end - address >= block_size;
    if (fills_block || access.side == Side::left_out) note_bytes(engine::mix(~name, address / block_size), access, 1);
    if (!fills_block) note_bytes(engine::mix(name, address / 8), access, bytes_of_word(address, end));
    address = fills_block ? address + block_size : (address | 7) + 1;
  }
}

void Gaps::note_bytes(std::uint64_t key, Access access, std::uint8_t bytes) {
  const auto add = [](std::uint64_t& set, std::uint64_t bits) {
    if ((bits & ~std::atomic_ref(set)) != 0) std::atomic_ref(set) |= bits;
  };
  for (int probe = 0; probe < most_probes && !refuted_; ++probe) {
    Entry& entry = entries_[(key / 2 + probe) % capacity];
    std::uint64_t found = std::atomic_ref(entry.key);
    if (found == 0 && !access.is_kept) return;
    if (found == 0 && std::atomic_ref(entry.key).compare_exchange_strong(found, key | 1)) found = key | 1;
    if (found != (key | 1)) continue;

    const int side = static_cast<int>(access.side), touch = static_cast<int>(access.touch);
    const std::uint64_t threads = twins_of(access.thread);
    if (access.is_kept) {
      add(entry.threads[side], threads);
      add(entry.bytes, std::uint64_t{bytes} << (32 * side + 8 * touch));
    }
    const std::uint64_t others = std::atomic_ref(entry.bytes) >> 32 * (1 - side);
    const bool one_thread = std::has_single_bit(threads) && std::atomic_ref(entry.threads[1 - side]) == threads;
    if ((others & conflicts[touch] * bytes) == 0 || one_thread) return;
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
  for (const Gap gap : *run.open_gaps) run.gaps->note(Gaps::Side::made, gap, run.current->id, touch, address, size);
}

}  // namespace ordo::runtime
