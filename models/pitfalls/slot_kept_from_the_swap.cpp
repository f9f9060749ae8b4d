// fails: data-race
// The packed triple buffer, saving a load by keeping each side's slot number from its swap. The swap only releases,
// and it was the load that ordered the use of the slot. Keeping the number is right only if the swap acquires.
#include <atomic>
#include <cstdint>

#include "../frames.h"
#include "../packed_triple_buffer.h"

using models::Frame, models::Slots;

int main() {
  std::atomic<std::uint8_t> byte{Slots::initial};
  Frame slots[3];
  const auto swap = [&](auto change) {
    std::uint8_t seen = byte.load(std::memory_order_relaxed);
    while (!byte.compare_exchange_weak(seen, change(seen), std::memory_order_release, std::memory_order_relaxed)) {
    }
    return change(seen);
  };
  unsigned back = Slots::back(Slots::initial), front = Slots::front(Slots::initial);
  models::pass_frames(
      [&](Frame frame) {
        slots[back] = frame;
        back = Slots::back(swap(Slots::published));
      },
      [&] {
        if (byte.load(std::memory_order_relaxed) & Slots::fresh) front = Slots::front(swap(Slots::fetched));
        return slots[front];
      });
}
