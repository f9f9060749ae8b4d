// Races with the rounds that a search leaves out.
//
// A round that changes nothing can be cut from an execution, but its accesses go with it. So each round that may be cut
// is noted under the name of the gap that it would leave, and each access under the names of the gaps that are not
// ordered before it (`Engine::open_gaps`). If two under one name conflict, in whichever executions, the search starts
// again and keeps a round of each thread. That finds the race, if there is one.
#pragma once

#include <atomic>
#include <span>

#include "engine/engine.h"
#include "runtime/layout.h"

namespace ordo::runtime {

enum class Touch : std::uint8_t { read, write, atomic_read, atomic_write };

// What the processes of one pass know of the gaps. It must lie in zeroed memory, which may be shared.
class Gaps {
 public:
  enum class Side : std::uint8_t { left_out, made };

  Gaps() {}  // NOLINT(modernize-use-equals-default): that would write to every page of the table.

  // Whether a round that was left out may race.
  bool refuted() const { return refuted_; }
  // Whether that depends on executions which another shard may have.
  bool needs_whole_view() const { return noted_made_; }

  void note(Side side, engine::Gap gap, Touch touch, Address address, std::size_t size);
  void give_up() { refuted_ = true; }

 private:
  struct Entry {
    std::uint64_t key;
    std::uint64_t bytes;  // Of one word or block: eight bits for each side and each kind of touch.
  };
  static constexpr std::size_t capacity = 1 << 20;

  void note_bytes(std::uint64_t key, Side side, Touch touch, std::uint8_t bytes, bool keeps);

  std::atomic<bool> refuted_ = false;
  std::atomic<bool> noted_made_ = false;
  Entry entries_[capacity];
};

// What a thread has touched inside its loops. Entries are only ever added, so a copy needs just their number.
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

// The present thread makes this access, and `Step::near_gaps` holds.
void note_near_gaps(Touch touch, Address address, std::size_t size);

}  // namespace ordo::runtime
