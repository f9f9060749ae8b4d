#include "engine/exhaustive/stuck.h"

#include <algorithm>
#include <vector>

#include "engine/exhaustive/cycles.h"

namespace ordo::engine {

namespace {

// Where an event lies relative to the stretch that would repeat.
enum class Part : std::uint8_t { before, inside, after };

class Recurrence {
 public:
  Recurrence(const Graph& graph, bool loud_stores) : graph_(graph), loud_stores_(loud_stores), parts_(graph.size()) {}

  void add_loop(const Round& round) { loops_.push_back(round); }
  void add_wait(EventId wait) {
    waits_.push_back(wait);
    const Event& event = graph_[wait];
    Time end = event.time;
    while (end > 0 && graph_[graph_.events_of(event.thread)[end - 1]].kind == Kind::wait) --end;
    mark(Round(graph_, event.thread, end, {.length = event.lead}).events(), Part::inside);
  }

  // Tries every way to cut the loops from `first` on.
  bool exists(std::size_t first = 0) {
    if (first == loops_.size()) return repeats();
    const std::span<const EventId> last = loops_[first].events();
    mark(last, Part::inside);
    if (exists(first + 1)) return true;

    const std::optional<Round> previous = loops_[first].previous();
    if (!previous) return false;
    const std::vector<EventId> older = without_waits(previous->events());
    const std::vector<EventId> newer = without_waits(last);
    bool found = false;
    for (std::size_t cut = 1; cut < std::min(older.size(), newer.size()) && !found; ++cut) {
      if (graph_[older[cut - 1]].value != graph_[newer[cut - 1]].value) break;
      if (!graph_[newer[cut - 1]].completes) continue;
      mark(std::span(older).first(cut), Part::before);
      mark(std::span(older).subspan(cut), Part::inside);
      mark(std::span(newer).first(cut), Part::inside);
      mark(std::span(newer).subspan(cut), Part::after);
      found = exists(first + 1);
    }
    mark(older, Part::before);
    return found;
  }

 private:
  void mark(std::span<const EventId> events, Part part) {
    // A repeated store that its thread makes alone leaves the same value each time round.
    for (const EventId id : events) parts_[id] = graph_[id].operation.repeated && !loud_stores_ ? Part::before : part;
  }
  std::vector<EventId> without_waits(std::span<const EventId> events) const {
    std::vector<EventId> kept(events.begin(), events.end());
    std::erase_if(kept, [&](EventId id) { return graph_[id].kind == Kind::wait; });
    return kept;
  }
  Part part(const Slot& slot) const { return slot.write == no_event ? Part::before : parts_[slot.write]; }

  // The last write before the stretch and those inside it; empty unless they are in that order and end as they began.
  std::span<const Slot> window(int location) const {
    const std::vector<Slot>& slots = graph_.location(location).slots;
    const auto by_part = [&](const Slot& slot) { return part(slot); };
    if (!std::ranges::is_sorted(slots, {}, by_part)) return {};
    const auto inside = std::ranges::equal_range(slots, Part::inside, {}, by_part);
    const std::span<const Slot> window(inside.begin() - 1, inside.end());
    return window.front().value == window.back().value ? window : std::span<const Slot>();
  }

  static bool always_fails(const Operation& operation, Value failed, std::span<const Slot> slots) {
    return std::ranges::all_of(
        slots, [&](const Slot& slot) { return slot.value == failed || !operation.guard.accepts(slot.value); });
  }

  bool changes_memory(ThreadId thread) const {
    return std::ranges::any_of(graph_.events_of(thread), [&](EventId id) {
      const Event& event = graph_[id];
      return parts_[id] == Part::inside && event.kind == Kind::write &&
             event.value != graph_.location(event.location).slots[event.place - 1].value;
    });
  }

  bool repeats() const {
    for (EventId id = 0; id < graph_.size(); ++id) {
      const Event& event = graph_[id];
      if (parts_[id] != Part::inside || (event.kind != Kind::read && event.kind != Kind::write)) continue;
      const EventId write = event.kind == Kind::read ? event.source : id;
      const std::span<const Slot> slots = window(event.location);
      if (std::ranges::find(slots, write, &Slot::write) == slots.end()) return false;
      const bool attempts = event.kind == Kind::read && event.is_update() && !changes_memory(event.thread);
      if (attempts && !always_fails(event.operation, event.value, slots)) return false;
    }
    return std::ranges::all_of(waits_, [&](EventId id) {
      const Operation& operation = graph_[id].operation;
      const Value failed = graph_.location(graph_[id].location).slots.back().value;
      const std::span<const Slot> slots = window(graph_[id].location);
      const bool only_looks = operation.action == Action::load && !operation.blocking;
      return !slots.empty() && always_fails(operation, failed, only_looks ? slots.first(1) : slots);
    });
  }

  const Graph& graph_;
  bool loud_stores_;
  std::vector<Part> parts_;
  std::vector<Round> loops_;
  std::vector<EventId> waits_;
};

}  // namespace

Ending judge_ending(const Graph& graph, std::span<const Operation* const> pending, bool loud_stores) {
  bool exited = false;
  bool all_finished = true;
  for (const ThreadId thread : graph.threads()) {
    if (graph.finished(thread)) {
      exited |= graph[graph.last_of(thread)].operation.operand != 0;
      continue;
    }
    all_finished = false;
    const Operation& next = *pending[thread];
    if (next.action == Action::discard || next.action == Action::covered || next.optional) return Ending::abandoned;
  }
  if (all_finished) return Ending::complete;

  Recurrence recurrence(graph, loud_stores);
  bool spins = false;
  for (const ThreadId thread : graph.threads()) {
    if (graph.finished(thread)) continue;
    const Operation& next = *pending[thread];
    const EventId last = graph.last_of(thread);
    if (last != no_event && graph[last].kind == Kind::wait) {
      if (!graph[last].in_vain) return Ending::abandoned;
      recurrence.add_wait(last);
      spins |= !graph[last].sleeps;
    } else if (next.action == Action::stall) {
      spins = true;
    } else if (next.cycle.length != 0 && (next.action != Action::join || graph.finished(next.operand))) {
      const Round round(graph, thread, graph.events_of(thread).size(), next.cycle);
      if (round.avoidable()) return Ending::abandoned;
      recurrence.add_loop(round);
      spins |= !next.cycle.sleeps;
    }
  }
  if (!recurrence.exists()) return Ending::abandoned;
  if (exited) return Ending::complete;
  return spins ? Ending::livelock : Ending::deadlock;
}

}  // namespace ordo::engine
