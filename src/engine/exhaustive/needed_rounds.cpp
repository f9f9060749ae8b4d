#include "engine/exhaustive/needed_rounds.h"

#include <algorithm>
#include <vector>

namespace ordo::engine {

namespace {

std::vector<Round> all_rounds(const Graph& graph, std::span<const Operation* const> pending) {
  std::vector<Round> rounds;
  for (const ThreadId thread : graph.threads()) {
    add_rounds(graph, thread, graph.events_of(thread).size(), rounds);
    const bool begins_operation = graph.last_of(thread) == no_event || graph[graph.last_of(thread)].completes;
    if (begins_operation && pending[thread] != nullptr && pending[thread]->cycle.length != 0) {
      rounds.emplace_back(graph, thread, graph.events_of(thread).size(), pending[thread]->cycle);
    }
  }
  return rounds;
}

// The other threads' accesses that fall between the round's first and last write to a location.
std::vector<EventId> observers_of(const Graph& graph, const Round& round) {
  std::vector<EventId> observers;
  for (const EventId write : round.events()) {
    if (graph[write].kind != Kind::write) continue;
    const auto is_next = [&](EventId id) {
      return id > write && graph[id].kind == Kind::write && graph[id].location == graph[write].location;
    };
    const auto next = std::ranges::find_if(round.events(), is_next);
    for (std::uint32_t place = graph[write].place; next != round.events().end() && place < graph[*next].place;
         ++place) {
      const Slot& slot = graph.location(graph[write].location).slots[place];
      observers.push_back(slot.write);
      for (EventId id = slot.readers; id != no_event; id = graph[id].next_reader) observers.push_back(id);
    }
  }
  const ThreadId own = graph[round.events()[0]].thread;
  std::erase_if(observers, [&](EventId id) { return graph[id].kind == Kind::wait || graph[id].thread == own; });
  return observers;
}

class Needs {
 public:
  Needs(const Graph& graph, std::vector<Round> rounds, const Allowance& allowance)
      : graph_(graph), rounds_(std::move(rounds)), sightings_(rounds_.size()), needed_(rounds_.size()) {
    // Each event belongs to the innermost round that could be cut out. Inner rounds end first.
    std::vector<int> round_of(graph.size(), -1);
    for (int index = 0; index < std::ssize(rounds_); ++index) {
      const Round& round = rounds_[index];
      kinds_.push_back(kind_of(index));
      needed_[index] = !round.silent(allowance) && !round.restores_memory();
      for (const EventId id : round.events()) {
        if (!needed_[index] && round_of[id] < 0) round_of[id] = index;
      }
    }
    for (int index = 0; index < std::ssize(rounds_); ++index) {
      if (needed_[index] || rounds_[index].silent(allowance)) continue;
      for (const EventId id : observers_of(graph, rounds_[index])) {
        round_of[id] < 0 ? outright_.push_back(index) : sightings_[round_of[id]].push_back({id, index});
      }
    }
  }

  int most() {
    for (const int round : outright_) need(round, needed_);
    std::vector<int> counts = count_by_kind(needed_);
    std::vector<bool> entangled(rounds_.size());
    for (const std::vector<Sighting>& sightings : sightings_) {
      for (const Sighting& sighting : sightings) {
        if (!outright_.empty() && !needed_[sighting.round]) entangled[kinds_[sighting.round]] = true;
      }
    }
    int most = 0;
    for (std::size_t kind = 0; kind < counts.size(); ++kind) most = std::max(most, counts[kind] + entangled[kind]);
    for (int round = 0; round < std::ssize(rounds_); ++round) most = std::max(most, most_if_unfinished(round));
    return most;
  }

 private:
  struct Sighting {
    EventId observer;
    int round;
  };

  ThreadId thread_of(int round) const { return graph_[rounds_[round].events()[0]].thread; }

  // The first round of its kind. Looking back a fixed way keeps a long loop linear, as in `Round::repetitions`.
  int kind_of(int round) const {
    for (int earlier = round - 1; earlier >= std::max(round - 64, 0) && thread_of(earlier) == thread_of(round);
         --earlier) {
      if (rounds_[earlier].same_kind(rounds_[round])) return kinds_[earlier];
    }
    return round;
  }

  void need(int round, std::vector<bool>& needed) const {
    if (needed[round]) return;
    needed[round] = true;
    for (const Sighting& sighting : sightings_[round]) {
      if (!rounds_[round].cancels_out(graph_[sighting.observer].location)) need(sighting.round, needed);
    }
  }

  std::vector<int> count_by_kind(const std::vector<bool>& needed) const {
    std::vector<int> counts(rounds_.size());
    for (std::size_t round = 0; round < rounds_.size(); ++round) counts[kinds_[round]] += needed[round];
    return counts;
  }

  // For the prefix that ends before the round's last read, which could have gone another way. A thread stops only at
  // the end of one round more than it is allowed, and that round is there to be seen, so it does not count.
  int most_if_unfinished(int round) const {
    if (sightings_[round].empty()) return 0;
    EventId last_read = no_event;
    for (const EventId id : rounds_[round].events()) last_read = graph_[id].kind == Kind::read ? id : last_read;
    std::vector<bool> needed = needed_;
    for (const Sighting& sighting : sightings_[round]) {
      if (sighting.observer < last_read) need(sighting.round, needed);
    }
    return std::ranges::max(count_by_kind(needed)) - 1;
  }

  const Graph& graph_;
  std::vector<Round> rounds_;
  // All by round.
  std::vector<int> kinds_;
  std::vector<std::vector<Sighting>> sightings_;  // Of other rounds, by its events.
  std::vector<bool> needed_;
  std::vector<int> outright_;  // The rounds that something other than a round has seen.
};

}  // namespace

int rounds_needed(const Graph& graph, std::span<const Operation* const> pending, const Allowance& allowance) {
  std::vector<Round> rounds = all_rounds(graph, pending);
  if (std::ranges::all_of(rounds, [&](const Round& round) { return round.silent(allowance); })) return 0;
  return Needs(graph, std::move(rounds), allowance).most();
}

}  // namespace ordo::engine
