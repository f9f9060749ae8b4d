// The tokens that carry fences' edges.
#include "runtime/stress/linked/fences.h"

#include <bit>

#include "engine/mix.h"
#include "runtime/stress/linked/round.h"

namespace ordo::stress {
namespace {

constexpr unsigned bits = 64;
constexpr unsigned channels = bits * bits;

// Stands for every atomic whose address hashes to it. Its own address is the token.
struct Channel {
  std::atomic<std::uint64_t> fencers;  // The threads, modulo 64, that wrote it after a release fence.
};
constinit Channel all_channels[channels]{};
constinit std::uint64_t fence_tokens[bits]{};

struct FenceState {
  bool has_released;
  std::uint64_t read[bits];  // The channels read since the last acquire fence.
};
constinit thread_local FenceState state{};

unsigned channel_of(const volatile void* address) {
  return engine::mix(reinterpret_cast<std::uintptr_t>(address), 0) % channels;
}

void acquire_fences(const Channel& channel) {
  for (std::uint64_t rest = channel.fencers.load(); rest != 0; rest &= rest - 1) {
    __tsan_acquire(&fence_tokens[std::countr_zero(rest)]);
  }
}

}  // namespace

void note_write(const volatile void* address, Order order) {
  Channel& channel = all_channels[channel_of(address)];
  if (releases(order)) {
    __tsan_release(&channel);
  } else if (state.has_released) {
    channel.fencers.fetch_or(std::uint64_t{1} << self.number % bits);
  }
}

void note_read(const volatile void* address, Order order, bool stale) {
  const unsigned index = channel_of(address);
  if (!acquires(order)) {
    state.read[index / bits] |= std::uint64_t{1} << index % bits;
    return;
  }
  if (stale) __tsan_acquire(&all_channels[index]);
  acquire_fences(all_channels[index]);
}

void note_fence(Order order) {
  for (unsigned word = 0; acquires(order) && word < bits; ++word) {
    for (std::uint64_t& rest = state.read[word]; rest != 0; rest &= rest - 1) {
      Channel& channel = all_channels[word * bits + std::countr_zero(rest)];
      __tsan_acquire(&channel);
      acquire_fences(channel);
    }
  }
  if (releases(order)) {
    __tsan_release(&fence_tokens[self.number % bits]);
    state.has_released = true;
  }
}

}  // namespace ordo::stress
