#include "engine/exhaustive/load_buffering.h"

#include <algorithm>

namespace ordo::engine {

namespace {

void for_each_reader(const Graph& graph, const Slot& slot, auto visit) {
  for (EventId id = slot.readers; id != no_event; id = graph[id].next_reader) {
    if (graph[id].kind == Kind::read) visit(id);
  }
}

// Nothing that moves behind `write` may happen before something that stays in front of it.
bool coherent_if_moved(const Graph& graph, EventId read, EventId write) {
  const int location = graph[write].location;
  const std::vector<Slot>& slots = graph.location(location).slots;
  std::vector<EventId> moved{read};
  if (!graph[read].completes) {
    for (std::uint32_t place = graph.place_of(graph[read].source); graph.taken(location, place);) {
      moved.push_back(slots[++place].write);
      for_each_reader(graph, slots[place], [&](EventId id) { moved.push_back(id); });
    }
  }
  const auto is_moved = [&](EventId id) { return std::ranges::find(moved, id) != moved.end(); };
  if (is_moved(write)) return false;

  bool coherent = true;
  const auto check = [&](EventId stays) {
    if (stays == no_event || is_moved(stays) || !graph.contains(graph.prefix(write), stays)) return;
    const Clock view = graph.view(stays, graph[stays].operation);
    coherent &= std::ranges::none_of(moved, [&](EventId id) { return graph.contains(view, id); });
  };
  check(write);
  for (std::uint32_t place = graph[write].place; place-- > 0 && coherent;) {
    check(slots[place].write);
    for_each_reader(graph, slots[place], check);
  }
  return coherent;
}

}  // namespace

void find_load_buffering(const Graph& graph, EventId write, std::vector<LoadBuffering>& pairs) {
  const Event& event = graph[write];
  const Clock prefix = graph.prefix(write);
  const Clock before = graph.happens_before(write);
  if (event.operation.site == 0 || before.covers(prefix)) return;

  const std::vector<Slot>& slots = graph.location(event.location).slots;
  bool chained = true;  // Only updates lie between the slot and the write, and each read the one before.
  for (std::uint32_t place = event.place; place-- > 0;) {
    chained &= graph[slots[place + 1].write].is_update();
    for_each_reader(graph, slots[place], [&](EventId id) {
      const Event& read = graph[id];
      if (read.operation.site == 0 || (chained && !read.completes)) return;
      if (!graph.contains(prefix, id) || graph.contains(before, id)) return;
      // The usual case, decided at once: the reader goes straight on to use the same location.
      const std::vector<EventId>& siblings = graph.events_of(read.thread);
      if (read.completes && read.time < siblings.size() && siblings[read.time] < write) {
        const Event& next = graph[siblings[read.time]];
        if (next.kind == Kind::read && next.location == event.location && graph.contains(prefix, siblings[read.time]) &&
            graph.place_of(next.source) < event.place) {
          return;
        }
      }
      const LoadBuffering pair{read.operation.site, event.operation.site};
      if (std::ranges::find(pairs, pair) == pairs.end() && coherent_if_moved(graph, id, write)) pairs.push_back(pair);
    });
  }
}

}  // namespace ordo::engine
