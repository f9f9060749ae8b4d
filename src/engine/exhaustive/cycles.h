// Rounds of a loop that bring a thread back to a state it was in before, and when the search may stop at one.
//
// A silent cycle (no write but a mutex's, an update that changes nothing, or a store that the next round overwrites
// unseen) can be cut out of any execution, so the thread stops at its first. Other threads may see a loud cycle, so the
// thread gets `Allowance::rounds` of each kind; needed_rounds.h says whether that was enough.
#pragma once

#include <optional>
#include <span>

#include "engine/exhaustive/graph.h"
#include "engine/mix.h"

namespace ordo::engine {

// Mutexes that share a bit are treated alike, which costs only time.
inline std::uint64_t lock_bit(const Operation& operation) {
  return std::uint64_t{1} << mix(operation.location, 0) % 64;
}

struct Allowance {
  int rounds = 1;
  std::uint64_t loud_locks = 0;  // By `lock_bit`: a try-lock can tell that a cycle held the mutex.
  bool loud_stores = false;      // Another thread can see a repeated store before the last round overwrites it.

  bool operator==(const Allowance&) const = default;
};

// A cycle as part of its thread's events, with the waits in it.
class Round {
 public:
  // The cycle that ends with the thread's first `end` events.
  Round(const Graph& graph, ThreadId thread, Time end, Cycle cycle);

  std::span<const EventId> events() const { return events_; }
  const Cycle& cycle() const { return cycle_; }
  // The cycle that ended where this one began.
  std::optional<Round> previous() const;

  bool silent(const Allowance& allowance) const;
  std::uint64_t locks() const;  // By `lock_bit`.
  bool repeats_stores() const;
  // The thread could have left it by a choice of its own.
  bool avoidable() const;
  // A weak compare-exchange failed for no reason, and the next round does again all that this one did.
  bool spurious_retry() const;
  // How many rounds of this kind the thread has made without leaving the loop, this one included.
  int repetitions() const;
  bool same_kind(const Round& other) const;
  // It leaves every location as it found it, release sequences included.
  bool restores_memory() const;
  // Its writes there are additions that sum to zero.
  bool cancels_out(int location) const;

 private:
  const Graph* graph_;
  ThreadId thread_;
  Time begin_;
  Cycle cycle_;
  std::span<const EventId> events_;
};

// Whether another thread's access to the location of a repeated store is unordered with it.
bool exposes_repeated_store(const Graph& graph);

}  // namespace ordo::engine
