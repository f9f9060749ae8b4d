// Races with the rounds that a search leaves out.
//
// A round that changes nothing can be cut from an execution, but its accesses go with it. So each round that may be cut
// is noted under the name of the gap that it would leave, and each access under the names of the gaps that are not
// ordered before it (`Engine::open_gaps`). If two under one name conflict, in whichever executions, the search starts
// again and keeps a round of each thread. That finds the race, if there is one.
#pragma once

#include <atomic>

#include "engine/engine.h"
#include "runtime/fingerprint.h"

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

  void note(Side side, engine::Gap gap, ThreadId thread, Touch touch, Address address, std::size_t size);
  void give_up() { refuted_ = true; }

 private:
  struct Entry {
    std::uint64_t key;
    std::uint64_t bytes;       // Of one word or block: eight bits for each side and each kind of touch.
    std::uint64_t threads[2];  // By side.
  };
  struct Access {
    Side side;
    ThreadId thread;
    Touch touch;
    bool is_kept;  // Or only compared.
  };
  static constexpr std::size_t capacity = 1 << 20;

  void note_range(std::uint64_t name, Access access, Address address, std::size_t size);
  void note_bytes(std::uint64_t key, Access access, std::uint8_t bytes);

  std::atomic<bool> refuted_ = false;
  std::atomic<bool> noted_made_ = false;
  Entry entries_[capacity];
};

// Names the place before a thread's operation, by how many came before and the atomic that it acts on, if any.
inline std::uint8_t gap_before(std::uint32_t operations, Address atomic) {
  return 1 + (operations + weight(atomic) % 254) % 254;
}

// The present thread makes this access, and `Step::near_gaps` holds.
void note_near_gaps(Touch touch, Address address, std::size_t size);

}  // namespace ordo::runtime
