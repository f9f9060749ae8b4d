// Where rounds of a loop are left out, and their accesses would not happen before what a thread does now.
//
// The search lets a thread stop after a silent round, so that round's accesses meet all that does not depend on the
// thread going on. What they never meet is whatever does depend on that, and whatever comes after a retraction.
#include <algorithm>

#include "engine/exhaustive/exhaustive.h"

namespace ordo::engine {

namespace {

constexpr int most_gaps_of_a_thread = 16;

bool is_exclusive(const Operation& lock) { return !lock.guard.accepts(1); }

// Whether `clock` covers a later acquisition of the lock, which would have had to wait for the retracted round.
bool has_locked_since(const Graph& graph, EventId wait, Clock clock) {
  const std::vector<Slot>& slots = graph.location(graph[wait].location).slots;
  for (auto slot = slots.rbegin(); slot->write > wait; ++slot) {
    const Event& write = graph[slot->write];
    if (write.is_update() && graph.contains(clock, slot->write) &&
        (is_exclusive(graph[wait].operation) || is_exclusive(write.operation))) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::span<const Gap> Exhaustive::open_gaps() {
  const EventId now = replayed_ - 1;
  const Clock ordered = graph_.happens_before(now);
  const Clock causes = graph_.prefix(now);
  gaps_.clear();
  for (const ThreadId thread : graph_.threads()) {
    if (causes[thread] <= ordered[thread]) continue;
    EventId gap = graph_[graph_.events_of(thread)[causes[thread] - 1]].last_gap;
    for (int count = 0; gap != no_event && !graph_.contains(ordered, gap); ++count) {
      gaps_.push_back({thread, count == most_gaps_of_a_thread ? Gap::any_round : graph_[gap].operation.gap});
      if (count == most_gaps_of_a_thread) break;
      gap = graph_[gap].previous == no_event ? no_event : graph_[graph_[gap].previous].last_gap;
    }
  }
  for (const EventId id : graph_.waits_with_tails()) {
    if (id > now) break;
    if (graph_.contains(ordered, id)) continue;
    const Event& wait = graph_[id];
    gaps_.push_back({wait.thread, Gap::of_tail(wait.tail, false)});
    if (wait.operation.lock && !has_locked_since(graph_, id, ordered))
      gaps_.push_back({wait.thread, Gap::of_tail(wait.tail, true)});
  }
  return gaps_;
}

bool Exhaustive::has_kept_round_before(const Round& round) const {
  const Event& first = graph_[round.events().front()];
  std::vector<Round> earlier;
  add_rounds(graph_, first.thread, first.time, earlier);
  return std::ranges::any_of(earlier, [&](const Round& kept) { return kept.silent(pass_.allowance()); });
}

}  // namespace ordo::engine
