// Rounds of a loop that bring a thread back to a state it was in before, and when the search may stop at one.
//
// A silent cycle can be cut out of any execution, so the thread stops at its first. It makes no write but a mutex's, an
// update that changes nothing, a store that the next round overwrites unseen, or an *echo*: a store that does again
// what the thread last did there. Other threads may see a loud cycle, so the thread gets `Allowance::rounds` of each
// kind; needed_rounds.h says whether that was enough.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/exhaustive/graph.h"
#include "engine/mix.h"

namespace ordo::engine {

// Locations that share a bit are treated alike, which costs only time.
inline std::uint64_t location_bit(const Operation& operation) {
  return std::uint64_t{1} << mix(operation.location, 0) % 64;
}

struct Allowance {
  int rounds = 1;
  std::uint64_t loud_locks = 0;   // By `location_bit`: a try-lock can tell that a cycle held the mutex.
  std::uint64_t loud_echoes = 0;  // Likewise: another thread can write between a store and its echo.
  bool loud_stores = false;       // Another thread can see a repeated store before the last round overwrites it.
  bool keeps_a_round = false;     // Each thread goes on after its first silent cycle, whose accesses may race.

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
  // What a silent round takes to be quiet: an allowance under which it would be loud for each of its writes.
  Allowance assumes(const Allowance& allowance) const;
  // The thread could have left it by a choice of its own.
  bool avoidable() const;
  // How many rounds of this kind the thread has made without leaving the loop, this one included.
  int repetitions() const;
  bool same_kind(const Round& other) const;
  // It leaves every location as it found it, release sequences included.
  bool restores_memory() const;
  // Its writes there are additions that sum to zero.
  bool cancels_out(int location) const;

 private:
  enum class Noise : std::uint8_t { none, lock, repeated, echo, loud };

  Noise noise_of(const Event& write, const Allowance& allowance) const;

  const Graph* graph_;
  ThreadId thread_;
  Time begin_;
  Cycle cycle_;
  std::span<const EventId> events_;
};

// Adds the rounds that the thread has gone on from within its first `events` events.
void add_rounds(const Graph& graph, ThreadId thread, Time events, std::vector<Round>& rounds);

// Whether another thread's access to the location of a repeated store is unordered with it.
bool exposes_repeated_store(const Graph& graph);

}  // namespace ordo::engine
