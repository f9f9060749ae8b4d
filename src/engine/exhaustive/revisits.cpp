#include "engine/exhaustive/revisits.h"

#include <algorithm>

namespace ordo::engine {

namespace {

// Whether the chain of revisits that would end in `write` passes through the write that made `wait`.
bool leads_to(const Graph& graph, const Event& wait, EventId write) {
  const std::vector<Slot>& slots = graph.location(wait.location).slots;
  for (std::size_t place = slots.size() - 1; place > 0; --place) {
    const EventId candidate = slots[place].write;
    if (candidate == write) continue;
    if (graph[candidate].stamp < wait.stamp) return false;
    if (!graph.contains(graph.prefix(write), candidate)) continue;
    if (candidate == wait.source) return true;
    write = candidate;
  }
  return false;
}

// Whether `event` is just what the search would add again after `write` had deleted it.
bool added_maximally(const Graph& graph, EventId id, EventId write) {
  const Event& event = graph[id];
  if (event.kind == Kind::other) return event.operation.action != Action::choose || event.choice == 0;
  if (event.kind == Kind::wait) return !event.revisited || leads_to(graph, event, write);

  const Clock prefix = graph.prefix(write);
  const auto is_previous = [&](EventId other) {
    return other != write && (graph[other].stamp < event.stamp || graph.contains(prefix, other));
  };
  const std::vector<Slot>& slots = graph.location(event.location).slots;
  std::uint32_t place = event.place;
  if (event.kind == Kind::read) {
    if (event.spurious || (event.revisited && !is_previous(event.source))) return false;
    place = graph.place_of(event.source);
  } else {
    for (EventId reader = slots[place].readers; reader != no_event; reader = graph[reader].next_reader) {
      if (graph[reader].revisited) return false;
    }
  }
  return std::none_of(slots.begin() + place + 1, slots.end(),
                      [&](const Slot& slot) { return is_previous(slot.write); });
}

}  // namespace

bool waits_allow(const Graph& graph, EventId previous, EventId write) {
  if (previous == no_event || graph[previous].kind != Kind::wait) return true;
  if (write < previous) return false;
  for (; previous != no_event && graph[previous].kind == Kind::wait; previous = graph[previous].previous) {
    if (graph[previous].revisited && !leads_to(graph, graph[previous], write)) return false;
  }
  return true;
}

void find_revisits(const Graph& graph, std::vector<EventId>& reads) {
  const EventId write = graph.size() - 1;
  const Event& event = graph[write];
  const Clock prefix = graph.prefix(write);
  const std::vector<Slot>& slots = graph.location(event.location).slots;

  // An update whose source another has taken is consistent only once that other's write is deleted.
  std::uint32_t limit = event.stamp;
  if (event.is_update() && graph.taken(event.location, event.place)) {
    const EventId rival = slots[event.place + 1].write;
    if (graph.contains(prefix, rival)) return;
    limit = graph[rival].stamp;
  }

  std::uint32_t oldest = limit;
  for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
    for (EventId id = slot->readers; id != no_event; id = graph[id].next_reader) {
      if (graph[id].kind != Kind::read || graph[id].stamp >= limit || graph.contains(prefix, id)) continue;
      reads.push_back(id);
      oldest = std::min(oldest, graph[id].stamp);
    }
    // No read of an earlier write is maximal.
    if (slot->write != no_event && slot->write != write && graph.contains(prefix, slot->write)) break;
  }
  if (reads.empty()) return;

  // Only revisited reads are out of stamp order in the trail, and they stand later than their stamps.
  for (EventId id = write - 1; id >= 0; --id) {
    const Event& earlier = graph[id];
    if (earlier.stamp < oldest) {
      if (!earlier.revisited) break;
    } else if (!graph.contains(prefix, id) && !added_maximally(graph, id, write)) {
      oldest = earlier.stamp + 1;
    }
  }
  std::erase_if(reads,
                [&](EventId id) { return graph[id].stamp < oldest || !waits_allow(graph, graph[id].previous, write); });
}

}  // namespace ordo::engine
