#include "engine/exhaustive/cycles.h"

#include <algorithm>
#include <ranges>

namespace ordo::engine {

namespace {

auto only(const Graph& graph, std::span<const EventId> events, auto test) {
  return events | std::views::transform([&graph](EventId id) -> const Event& { return graph[id]; }) |
         std::views::filter(test);
}

bool is_write(const Event& event) { return event.kind == Kind::write; }
Value truncated(Value value, const Event& event) { return value << (64 - 8 * event.operation.size); }

// What a round leaves behind, and who saw it meanwhile.
enum class Seen : std::uint8_t { by_nobody, by_cycles, by_others };

// Whether the round leaves every location as it found it, release sequences included.
bool restores_memory(const Graph& graph, const Round& round) {
  for (const Event& write : only(graph, round.events(), is_write)) {
    const std::vector<Slot>& slots = graph.location(write.location).slots;
    Value change = 0;
    const Event* first = nullptr;
    for (const Event& other : only(graph, round.events(), is_write)) {
      if (other.location != write.location) continue;
      if (first == nullptr) first = &other;
      change += other.value - slots[other.place - 1].value;
    }
    const EventId replaced = slots[first->place - 1].write;
    const bool ends_sequence = !first->is_update() && replaced != no_event && graph[replaced].thread != first->thread;
    if (truncated(change, write) != 0 || ends_sequence) return false;
  }
  return true;
}

Seen seen(const Graph& graph, const Round& round, const std::vector<bool>& removable) {
  Seen result = Seen::by_nobody;
  const auto note = [&](EventId id) {
    if (graph[id].kind == Kind::wait || graph[id].thread == graph[round.events()[0]].thread) return;
    result = std::max(result, removable[id] ? Seen::by_cycles : Seen::by_others);
  };
  for (const Event& write : only(graph, round.events(), is_write)) {
    std::uint32_t last = write.place;
    for (const Event& other : only(graph, round.events(), is_write)) {
      if (other.location == write.location) last = other.place;
    }
    for (std::uint32_t place = write.place; place < last; ++place) {
      const Slot& slot = graph.location(write.location).slots[place];
      note(slot.write);
      for (EventId reader = slot.readers; reader != no_event; reader = graph[reader].next_reader) note(reader);
    }
  }
  return result;
}

std::vector<Round> all_rounds(const Graph& graph, std::span<const Operation* const> pending) {
  std::vector<Round> rounds;
  for (const ThreadId thread : graph.threads()) {
    bool begins_operation = true;
    for (const EventId id : graph.events_of(thread)) {
      const Event& event = graph[id];
      if (begins_operation && event.operation.cycle.length != 0) {
        rounds.emplace_back(graph, thread, event.time - 1, event.operation.cycle);
      }
      begins_operation = event.completes;
    }
    if (begins_operation && pending[thread] != nullptr && pending[thread]->cycle.length != 0) {
      rounds.emplace_back(graph, thread, graph.events_of(thread).size(), pending[thread]->cycle);
    }
  }
  return rounds;
}

}  // namespace

Round::Round(const Graph& graph, ThreadId thread, Time end, Cycle cycle)
    : graph_(&graph), thread_(thread), begin_(end), cycle_(cycle) {
  const std::vector<EventId>& all = graph.events_of(thread);
  for (int operations = 0; begin_ > 0; --begin_) {
    if (graph[all[begin_ - 1]].completes && operations++ == cycle.length) break;
  }
  events_ = std::span(all).subspan(begin_, end - begin_);
}

std::optional<Round> Round::previous() const {
  const Cycle& before = (*graph_)[events_.front()].operation.cycle;
  if (before.length == 0 || begin_ == 0) return std::nullopt;
  return Round(*graph_, thread_, begin_, before);
}

bool Round::silent(const Allowance& allowance) const {
  return std::ranges::all_of(only(*graph_, events_, is_write), [&](const Event& write) {
    if (cycle_.visible) return false;
    if (write.operation.lock) return (allowance.loud_locks & lock_bit(write.operation)) == 0;
    if (write.operation.repeated) {
      const auto reads_it = [&](const Event& read) {
        return read.kind == Kind::read && read.location == write.location;
      };
      return !allowance.loud_stores && only(*graph_, events_, reads_it).empty();
    }
    return write.is_update() && write.value == (*graph_)[write.previous].value;
  });
}

std::uint64_t Round::locks() const {
  std::uint64_t bits = 0;
  for (const Event& write : only(*graph_, events_, is_write))
    bits |= write.operation.lock ? lock_bit(write.operation) : 0;
  return bits;
}

bool Round::repeats_stores() const {
  return !only(*graph_, events_, [](const Event& event) { return bool{event.operation.repeated}; }).empty();
}

bool Round::avoidable() const {
  return !only(*graph_, events_, [](const Event& event) {
            if (event.operation.action != Action::choose) return bool{event.spurious};
            return !event.operation.blocking || event.choice != 0;
          }).empty();
}

bool Round::spurious_retry() const {
  if (cycle_.visible || !(*graph_)[events_.back()].spurious) return false;
  return std::ranges::all_of(only(*graph_, events_, is_write), [&](const Event& write) {
    const auto same_location = [&](const Event& other) { return is_write(other) && other.location == write.location; };
    return !write.is_update() && std::ranges::distance(only(*graph_, events_, same_location)) == 1;
  });
}

// Additions that sum to zero are the same round whatever values they pass through.
bool Round::cancels_out(int location) const {
  Value sum = 0;
  bool any = false;
  for (const Event& write : only(*graph_, events_, is_write)) {
    if (write.location != location) continue;
    if (!write.is_update() || write.operation.update != Update::add) return false;
    sum += truncated(write.operation.operand, write);
    any = true;
  }
  return any && sum == 0;
}

bool Round::same_kind(const Round& other) const {
  const auto real = [](const Event& event) { return event.kind != Kind::wait; };
  return std::ranges::equal(only(*graph_, events_, real), only(*graph_, other.events_, real),
                            [&](const Event& ours, const Event& theirs) {
                              return ours.kind == theirs.kind && ours.location == theirs.location &&
                                     ours.operation.operand == theirs.operation.operand &&
                                     (ours.value == theirs.value || cancels_out(ours.location));
                            });
}

int Round::repetitions() const {
  // Looking back a fixed way keeps a long loop linear; a miss only lets the thread run on.
  constexpr int horizon = 64;
  int count = 1;
  std::optional<Round> earlier = previous();
  for (int i = 0; earlier && i < horizon; ++i, earlier = earlier->previous()) count += same_kind(*earlier);
  return count;
}

bool exposes_repeated_store(const Graph& graph) {
  for (EventId store = 0; store < graph.size(); ++store) {
    if (!graph[store].operation.repeated) continue;
    const auto unordered = [&](EventId id) {
      return id != no_event && !graph.contains(graph.happens_before(store), id) &&
             !graph.contains(graph.happens_before(id), store);
    };
    for (const Slot& slot : graph.location(graph[store].location).slots) {
      if (unordered(slot.write)) return true;
      // An acquire that reads the store comes after it, but might as well have read an earlier round's.
      for (EventId reader = slot.readers; reader != no_event; reader = graph[reader].next_reader) {
        const EventId before = graph[reader].previous;
        if (graph.contains(graph.happens_before(store), reader)) continue;
        if (!graph.contains(graph.happens_before(before), store)) return true;
      }
    }
  }
  return false;
}

int rounds_needed(const Graph& graph, std::span<const Operation* const> pending, const Allowance& allowance) {
  std::vector<Round> rounds = all_rounds(graph, pending);
  std::vector<bool> removable(graph.size());
  std::vector<Seen> verdicts;
  for (const Round& round : rounds) {
    const bool restores = round.silent(allowance) || round.spurious_retry() || restores_memory(graph, round);
    verdicts.push_back(restores ? Seen::by_nobody : Seen::by_others);
    if (!restores) continue;
    for (const EventId id : round.events()) removable[id] = true;
  }
  bool any_seen = false;
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    if (verdicts[i] == Seen::by_others || rounds[i].silent(allowance)) continue;
    verdicts[i] = seen(graph, rounds[i], removable);
    any_seen |= verdicts[i] == Seen::by_others;
  }

  // Cycles that only see each other go together, unless one is needed; then each may need one round of the others.
  int most = 0;
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    if (verdicts[i] == Seen::by_nobody) continue;
    const ThreadId thread = graph[rounds[i].events()[0]].thread;
    int needed = 0;
    bool entangled = false;
    for (std::size_t j = i; j < std::min(rounds.size(), i + 64); ++j) {
      if (graph[rounds[j].events()[0]].thread != thread || !rounds[i].same_kind(rounds[j])) continue;
      needed += verdicts[j] == Seen::by_others;
      entangled |= verdicts[j] == Seen::by_cycles;
    }
    most = std::max(most, needed + (entangled && any_seen));
  }
  return most;
}

}  // namespace ordo::engine
