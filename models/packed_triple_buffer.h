// The published release/consume triple buffer: one atomic byte holds all three slot numbers and a fresh bit.
// It is not shipped. The models answer whether its orders are right, and the benchmark times it.
#pragma once

#include <atomic>
#include <cstdint>

namespace models {

// The byte. Bits 0-1 are the reader's slot, 2-3 the spare, 4-5 the writer's.
struct Slots {
  static constexpr std::uint8_t initial = 0 | 1 << 2 | 2 << 4;
  static constexpr std::uint8_t fresh = 1 << 6;

  static unsigned front(unsigned byte) { return byte & 3; }
  static unsigned spare(unsigned byte) { return byte >> 2 & 3; }
  static unsigned back(unsigned byte) { return byte >> 4 & 3; }
  static std::uint8_t published(unsigned byte) { return front(byte) | back(byte) << 2 | spare(byte) << 4 | fresh; }
  static std::uint8_t fetched(unsigned byte) { return spare(byte) | front(byte) << 2 | back(byte) << 4; }
};

// `Find` is the order of the two loads that yield a slot number. The published design has consume.
template <class T, std::memory_order Find = std::memory_order_consume>
class PackedTripleBuffer {
 public:
  void write(const T& value) {
    slots_[Slots::back(byte_.load(Find))] = value;
    std::uint8_t seen = byte_.load(std::memory_order_consume);
    while (!byte_.compare_exchange_weak(seen, Slots::published(seen), std::memory_order_release,
                                        std::memory_order_consume)) {
    }
  }

  T read() {
    std::uint8_t seen = byte_.load(std::memory_order_consume);
    while ((seen & Slots::fresh) && !byte_.compare_exchange_weak(seen, Slots::fetched(seen), std::memory_order_release,
                                                                 std::memory_order_consume)) {
    }
    return slots_[Slots::front(byte_.load(Find))];
  }

 private:
  std::atomic<std::uint8_t> byte_{Slots::initial};
  T slots_[3] = {};
};

}  // namespace models
