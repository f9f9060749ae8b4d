// What a thread has touched inside its loops, so that a round that is left out can be noted; see gaps.h.
#pragma once

#include "runtime/gaps.h"

namespace ordo::runtime {

// Entries are only ever added, so a copy needs just their number.
class Touches {
 public:
  void reset(ThreadId thread);
  // `operations` counts those of the thread that are complete, an atomic touch's own included.
  void add(std::uint32_t operations, Touch touch, Address address, std::size_t size) {
    if (count_ < capacity) entries_[count_++] = {address, static_cast<std::uint32_t>(size), operations, touch};
  }
  // After an operation that read `value`.
  void note_read(std::uint32_t operations, const engine::Operation& operation, engine::Value value) {
    last_read_ = {operation.location + value, operations, operation.lock};
  }

  // What the present thread has touched since it had made `operations` may be left out, before any of its next
  // `places` operations from there.
  void leave_out(std::uint32_t operations, int places = 1) const;
  // The same for a whole cycle. Returns its `Cycle::tail`.
  std::uint16_t leave_out_cycle(std::uint32_t operations) const;

 private:
  struct Entry {
    Address address;
    std::uint32_t size;
    std::uint32_t operations : 30;
    Touch touch : 2;
  };
  struct Read {
    std::uint64_t what = 0;
    std::uint32_t operations = 0;
    bool locks = false;
  };
  static constexpr std::uint32_t capacity = 1 << 22;

  // Calls `visit` for the entries made after that many operations, but for those that only repeat an earlier one.
  void each_since(std::uint32_t operations, auto visit) const;

  Entry* entries_ = nullptr;
  std::uint32_t count_ = 0;
  Read last_read_;
};

}  // namespace ordo::runtime
