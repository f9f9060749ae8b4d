// The ways to add an event to the graph: what a read sees, where a write lands, and which read a write revisits.
#include <algorithm>

#include "engine/exhaustive/exhaustive.h"
#include "engine/exhaustive/load_buffering.h"
#include "engine/exhaustive/revisits.h"

namespace ordo::engine {

namespace {

bool awaits_its_write(const Graph& graph, ThreadId thread) {
  const EventId last = graph.last_of(thread);
  return last != no_event && graph[last].kind == Kind::read && !graph[last].completes;
}

}  // namespace

inline Decision Exhaustive::decide(ThreadId thread, const Operation& operation, Kind kind) {
  // Only the order of the stamps in one trail matters, and the last event that is not revisited has the greatest.
  EventId last = graph_.size() - 1;
  while (last >= 0 && graph_[last].revisited) --last;
  return {.operation = operation, .stamp = last < 0 ? 1 : graph_[last].stamp + 1, .thread = thread, .kind = kind};
}

void Exhaustive::push(const Branch& branch) {
  if (!options_.replay) branches_.push(branch);
}

bool Exhaustive::add(ThreadId thread) {
  const Operation& operation = *pending_[thread];
  if (operation.action == Action::store) return add_store(thread) || end(Ending::abandoned);
  if (operation.action <= Action::update) return add_read(thread) || end(Ending::abandoned);

  Decision decision = decide(thread, operation, Kind::other);
  if (operation.action == Action::covered) decision.operation.cycle = {};
  if (operation.action == Action::spawn) {
    const auto is_spawn = [&](EventId id) { return graph_[id].operation.action == Action::spawn; };
    decision.choice = pass_.child(thread, std::ranges::count_if(graph_.events_of(thread), is_spawn));
    if (decision.choice == 0) return end(Ending::too_many_threads);
  }
  if (operation.action == Action::choose) {
    for (std::uint32_t choice = operation.operand; choice-- > 1;) push({.at = graph_.size(), .choice = choice});
  }
  graph_.append(decision);
  return true;
}

bool Exhaustive::add_read(ThreadId thread) {
  const Operation& operation = *pending_[thread];
  Decision decision = decide(thread, operation, Kind::read);
  decision.location = pending_location(thread);
  const bool tries_lock = operation.lock && operation.guard.mask != 0 && !operation.blocking && !operation.optional;
  if (tries_lock) Pass::note(pass_.tried_locks_, location_bit(operation));

  const EventId at = graph_.size();
  const EventId previous = graph_.last_of(thread);
  if (previous != no_event && graph_[previous].kind == Kind::wait) decision.operation.cycle = {};
  const Location& location = graph_.location(decision.location);
  std::uint32_t earliest =
      options_.replay ? location.last() : graph_.earliest_visible(decision.location, graph_.view(previous, operation));
  if (operation.follows != 0) {
    const Event& twins = graph_[graph_.first_write_of(operation.follows)];
    earliest = std::max(earliest, twins.location == decision.location ? twins.place : 0);
    followed_ = true;
  }

  // Explored from the back, so older writes come first: if they only keep a loop spinning, it costs no replay.
  ways_.clear();
  for (std::uint32_t place = location.last() + 1; place-- > earliest;) {
    const Slot& slot = location.slots[place];
    const bool allowed = waits_allow(graph_, previous, slot.write);
    const bool accepted = operation.guard.accepts(slot.value);
    if (!allowed || (operation.blocking && !accepted)) {
      if (place != location.last()) continue;
      const bool known_in_vain = previous != no_event && graph_[previous].kind == Kind::wait && slot.write < previous
                                     ? graph_[previous].in_vain
                                     : allowed;
      ways_.push_back({.type = Branch::Type::wait, .in_vain = known_in_vain, .at = at});
      continue;
    }
    // An update that takes a write from another can only go on by a revisit, so it is never the first way.
    if (operation.action == Action::update && accepted && graph_.taken(decision.location, place)) {
      if (!graph_.contains(graph_.prefix(previous), location.slots[place + 1].write)) push({.at = at, .choice = place});
    } else {
      ways_.push_back({.at = at, .choice = place});
    }
    if (operation.weak && accepted && !options_.replay) ways_.push_back({.spurious = true, .at = at, .choice = place});
  }
  return add_first_of(decision);
}

// Fills `ways_` with the places that coherence and atomicity leave for a store, the last one last.
void Exhaustive::list_places(const Decision& write) {
  const Clock view = graph_.view(graph_.last_of(write.thread), write.operation);
  const std::uint32_t last = graph_.location(write.location).last();
  ways_.clear();
  for (std::uint32_t place = graph_.earliest_visible(write.location, view); place <= last; ++place) {
    if (!graph_.taken(write.location, place)) ways_.push_back({.at = graph_.size(), .choice = place + 1});
  }
}

bool Exhaustive::add_store(ThreadId thread) {
  Decision decision = decide(thread, *pending_[thread], Kind::write);
  decision.location = pending_location(thread);
  list_places(decision);
  decision.choice = ways_.back().choice;
  graph_.append(decision);
  push_revisits();
  for (std::size_t i = 0; i + 1 < ways_.size(); ++i) push(ways_[i]);
  return settle(graph_.size() - 1);
}

bool Exhaustive::add_update_write(ThreadId thread) {
  const Event& read = graph_[graph_.last_of(thread)];
  Decision decision = decide(thread, read.operation, Kind::write);
  decision.location = read.location;
  decision.choice = graph_.place_of(read.source) + 1;
  const bool taken = graph_.taken(decision.location, decision.choice - 1);
  graph_.append(decision);
  push_revisits();
  return !taken;
}

void Exhaustive::push_revisits() {
  reads_.clear();
  find_revisits(graph_, reads_);
  for (const EventId read : reads_) {
    push({.type = Branch::Type::revisit, .at = graph_.size() - 1, .choice = static_cast<std::uint32_t>(read)});
  }
}

bool Exhaustive::add_first_of(Decision decision) {
  const Branch first = ways_.back();
  for (std::size_t i = 0; i + 1 < ways_.size(); ++i) push(ways_[i]);
  return add_branch(first, decision) || add_sibling(first.at);
}

// Adds event `at` in its next way, if the program need not start again for that.
bool Exhaustive::add_sibling(EventId at) {
  while (branches_.sibling(at) != nullptr) {
    Decision event;
    const Branch branch = *branches_.pop(graph_, event, event);
    if (add_branch(branch, event)) return true;
  }
  return false;
}

bool Exhaustive::add_branch(const Branch& branch, Decision decision) {
  decision.choice = branch.choice;
  decision.spurious = branch.spurious;
  if (decision.kind == Kind::wait) decision.kind = Kind::read;
  if (branch.type == Branch::Type::wait) {
    const EventId previous = graph_.last_of(decision.thread);
    const bool waited = previous != no_event && graph_[previous].kind == Kind::wait;
    const bool rejected = !decision.operation.guard.accepts(graph_.location(decision.location).slots.back().value);
    const bool blocked = decision.operation.blocking && rejected;
    decision.kind = Kind::wait;
    decision.in_vain = branch.in_vain;
    decision.sleeps = blocked || (waited && graph_[previous].sleeps);
    decision.lead = waited && !blocked ? graph_[previous].lead : 0;
  }
  graph_.append(decision);
  return settle(branch.at);
}

// Deletes what was added after `read` and is not in the prefix of the last event, which `read` then reads from.
bool Exhaustive::revisit(EventId read) {
  const EventId last = graph_.size() - 1;
  const Decision revisited = graph_[read];
  Decision write = graph_[last];
  const Clock prefix = graph_.prefix(last);
  const auto goes = [&](EventId id) { return graph_[id].stamp >= revisited.stamp && !graph_.contains(prefix, id); };

  EventId first = read;
  for (EventId id = read - 1; id >= 0 && (graph_[id].revisited || graph_[id].stamp > revisited.stamp); --id) {
    if (goes(id)) first = id;
  }
  kept_.clear();
  for (EventId id = first; id < last; ++id) {
    if (!goes(id)) kept_.push_back(graph_[id]);
  }
  branches_.save(graph_, first);
  graph_.truncate(first);
  // Deleted writes are the last in modification order, so the kept events' choices still hold.
  for (const Decision& decision : kept_) graph_.append(decision);

  if (write.operation.action == Action::update) {
    write.choice = graph_.place_of(graph_[graph_.last_of(write.thread)].source) + 1;
    ways_.assign(1, {.at = graph_.size(), .choice = write.choice});
  } else {
    list_places(write);
  }
  const Clock view = graph_.view(graph_.last_of(revisited.thread), revisited.operation);
  const std::uint32_t earliest = graph_.earliest_visible(write.location, view);
  std::erase_if(ways_, [earliest](const Branch& way) { return way.choice <= earliest; });
  if (ways_.empty()) return false;
  for (Branch way : ways_) {
    way.type = Branch::Type::place;
    if (way.choice != ways_.back().choice) push(way);
    way.spurious = true;
    if (revisited.operation.weak) push(way);
  }
  write.choice = ways_.back().choice;
  return add_revisit(write, revisited, false);
}

bool Exhaustive::add_revisit(const Decision& write, Decision read, bool spurious) {
  const EventId first_new = graph_.size();
  graph_.append(write);
  const bool accepted = read.operation.guard.accepts(graph_.back().value);
  const bool waits = read.operation.blocking && !accepted;
  const bool latest = graph_.back().latest;
  read.kind = waits ? Kind::wait : Kind::read;
  read.choice = write.choice;
  read.revisited = read.in_vain = read.sleeps = true;
  read.lead = 0;
  read.spurious = spurious;
  graph_.append(read);
  if ((spurious && !accepted) || (waits && !latest)) return false;

  // The deletion may have parted other updates from their writes, too.
  for (const ThreadId thread : graph_.threads()) {
    if (thread != read.thread && awaits_its_write(graph_, thread) && !add_update_write(thread)) return false;
  }
  if (awaits_its_write(graph_, read.thread) && !add_update_write(read.thread)) return false;
  return settle(first_new);
}

// Completes an update, and checks what the events from `first_new` on may have changed.
bool Exhaustive::settle(EventId first_new) {
  const ThreadId thread = graph_.back().thread;
  if (awaits_its_write(graph_, thread) && !add_update_write(thread)) return false;

  // An event that reads or becomes the last write has no edge back, and so closes no cycle.
  bool may_close_cycle = false;
  for (EventId id = first_new; id < graph_.size(); ++id) {
    may_close_cycle |= !graph_[id].latest && (graph_[id].order == Order::seq_cst || graph_.seq_cst_fences() > 0);
  }
  if (may_close_cycle && !seq_cst_.holds(graph_)) return false;
  for (EventId id = first_new; id < graph_.size(); ++id) {
    if (graph_[id].kind != Kind::write) continue;
    find_load_buffering(graph_, id, load_buffering_);
    if (!graph_[id].operation.lock) note_overwritten(graph_[id]);
  }
  return true;
}

// Either of two neighbours in modification order may be the one that was added last.
void Exhaustive::note_overwritten(const Event& write) {
  const std::vector<Slot>& slots = graph_.location(write.location).slots;
  for (std::size_t place = std::max(write.place, 2U); place < std::min<std::size_t>(write.place + 2, slots.size());
       ++place) {
    const Event& store = graph_[slots[place - 1].write];
    const EventId next = slots[place].write;
    if (store.is_update() || store.thread == graph_[next].thread) continue;
    const bool is_over =
        graph_.finished(store.thread) && graph_.contains(graph_.happens_before(next), graph_.last_of(store.thread));
    if (!is_over) Pass::note(pass_.overwritten_, location_bit(write.operation));
  }
}

// Adds the event that a token asks for, if the program and the memory model allow it.
bool Exhaustive::follow(Move move) {
  const ThreadId thread = move.thread;
  if (std::ranges::find(graph_.threads(), thread) == graph_.threads().end() || graph_.finished(thread)) return false;
  const Operation& operation = *pending_[thread];
  const EventId at = graph_.size();
  stopped_ &= ~(std::uint64_t{1} << thread);

  // Whether a retry is covered depends on the orders, so tokens leave that step out.
  if (operation.action == Action::covered && ready(thread)) return --moves_made_, add(thread);

  Decision decision = decide(thread, operation, Kind::other);
  decision.choice = move.detour;
  if (operation.action > Action::update) {
    const bool is_spawn = operation.action == Action::spawn;
    if (operation.action == Action::choose ? move.detour >= operation.operand : is_spawn == (move.detour == 0)) {
      return false;
    }
    if (is_spawn && (move.detour >= max_threads || std::ranges::count(graph_.threads(), move.detour) != 0))
      return false;
    if (!ready(thread)) return false;
    graph_.append(decision);
    return true;
  }

  decision.location = pending_location(thread);
  const Location& location = graph_.location(decision.location);
  const bool completes_update = awaits_its_write(graph_, thread);
  const bool writes = operation.action == Action::store || completes_update;
  const std::uint32_t later_writes = writes ? move.detour : move.detour / 2;
  if (later_writes > location.last()) return false;
  const std::uint32_t place = location.last() - later_writes;
  const EventId previous = graph_.last_of(thread);
  if (place < graph_.earliest_visible(decision.location, graph_.view(previous, operation))) return false;
  if (writes && graph_.taken(decision.location, place)) return false;
  if (completes_update && place != graph_.place_of(graph_[previous].source)) return false;
  decision.kind = writes ? Kind::write : Kind::read;
  decision.choice = place + writes;
  decision.spurious = !writes && move.detour % 2 != 0;
  if (decision.spurious && !operation.weak) return false;
  if (!writes && operation.blocking && !operation.guard.accepts(location.slots[place].value)) return false;
  graph_.append(decision);
  const bool ends_token = moves_made_ == options_.replay->size();
  return (awaits_its_write(graph_, thread) && !ends_token) || settle(at);
}

}  // namespace ordo::engine
