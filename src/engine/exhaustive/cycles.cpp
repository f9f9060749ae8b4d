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

Round::Noise Round::noise_of(const Event& write, const Allowance& allowance) const {
  if (cycle_.visible) return Noise::loud;
  if (write.operation.lock)
    return (allowance.loud_locks & location_bit(write.operation)) == 0 ? Noise::lock : Noise::loud;
  if (write.is_update()) return write.value == (*graph_)[write.previous].value ? Noise::none : Noise::loud;

  const auto reads_it = [&](const Event& read) { return read.kind == Kind::read && read.location == write.location; };
  if (write.operation.repeated && !allowance.loud_stores && only(*graph_, events_, reads_it).empty()) {
    return Noise::repeated;
  }
  const EventId before = graph_->location(write.location).slots[write.place - 1].write;
  if (before == no_event || (allowance.loud_echoes & location_bit(write.operation)) != 0) return Noise::loud;
  const Event& last = (*graph_)[before];
  const bool echoes =
      last.thread == thread_ && !last.is_update() && last.value == write.value && last.order == write.order;
  return echoes ? Noise::echo : Noise::loud;
}

bool Round::silent(const Allowance& allowance) const {
  return std::ranges::none_of(only(*graph_, events_, is_write),
                              [&](const Event& write) { return noise_of(write, allowance) == Noise::loud; });
}

Allowance Round::assumes(const Allowance& allowance) const {
  Allowance assumed;
  for (const Event& write : only(*graph_, events_, is_write)) {
    const Noise noise = noise_of(write, allowance);
    if (noise == Noise::lock) assumed.loud_locks |= location_bit(write.operation);
    if (noise == Noise::echo) assumed.loud_echoes |= location_bit(write.operation);
    assumed.loud_stores |= noise == Noise::repeated;
  }
  return assumed;
}

bool Round::avoidable() const {
  if (cycle_.avoidable) return true;
  return !only(*graph_, events_, [](const Event& event) {
            if (event.operation.action != Action::choose) return bool{event.spurious};
            return !event.operation.blocking || event.choice != 0;
          }).empty();
}

bool Round::restores_memory() const {
  const Graph& graph = *graph_;
  for (const Event& write : only(graph, events_, is_write)) {
    const std::vector<Slot>& slots = graph.location(write.location).slots;
    Value change = 0;
    const Event* first = nullptr;
    for (const Event& other : only(graph, events_, is_write)) {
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

void add_rounds(const Graph& graph, ThreadId thread, Time events, std::vector<Round>& rounds) {
  bool begins_operation = true;
  for (const EventId id : std::span(graph.events_of(thread)).first(events)) {
    const Event& event = graph[id];
    if (begins_operation && event.operation.cycle.length != 0) {
      rounds.emplace_back(graph, thread, event.time - 1, event.operation.cycle);
    }
    begins_operation = event.completes;
  }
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

}  // namespace ordo::engine
