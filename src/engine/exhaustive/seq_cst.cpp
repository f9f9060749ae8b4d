// Each event has four clocks, all of seq_cst events:
//   fences    the seq_cst fences that happen before it, or are it
//   fixed     the sources of the scb edges into it by po and hb
//   varying   of a write, those by mo and rb; of a read, the fences that happen before something eco-before it; of a
//             seq_cst fence, the sources of the psc edges into it
//   reaching  `fixed` and `varying` of all the reads and writes up to it in its thread, and `fixed` of the rest
#include "engine/exhaustive/seq_cst.h"

#include <algorithm>
#include <utility>

namespace ordo::engine {

namespace {

constexpr EventId scratch = -2;

bool is_seq_cst(const Event& event) { return event.order == Order::seq_cst; }
void raise(Time& entry, Time time) { entry = std::max(entry, time); }

}  // namespace

bool SeqCstAxiom::holds(const Graph& graph) {
  forget_changed(graph);
  const auto first_new = static_cast<EventId>(marks_.size());
  for (EventId id = first_new; id < graph.size(); ++id) {
    add_program_edges(graph, id);
    if (graph[id].kind > Kind::write) continue;
    const std::size_t location = graph[id].location;
    if (location >= in_use_.size()) in_use_.resize(location + 1);
    if (!in_use_[location]) locations_.emplace_back(location, id);
    in_use_[location] = true;
  }
  for (const auto& [location, first] : locations_) add_location_edges(graph, location, first_new);
  if (any_fence_) add_fence_edges(graph);
  return acyclic(graph);
}

void SeqCstAxiom::forget_changed(const Graph& graph) {
  if (words_ != graph.clock_words() || (!any_fence_ && graph.seq_cst_fences() > 0)) {
    words_ = graph.clock_words();
    any_fence_ |= graph.seq_cst_fences() > 0;
    marks_.clear();
    clocks_.clear();
  }
  while (!marks_.empty() && !graph.still_has(marks_.size(), marks_.back().version)) marks_.pop_back();
  for (; !locations_.empty() && locations_.back().second >= std::ssize(marks_); locations_.pop_back()) {
    in_use_[locations_.back().first] = false;
  }
  clocks_.resize(std::max<std::size_t>(clocks_.size(), (graph.size() + 2) * rows * words_));
}

void SeqCstAxiom::add_program_edges(const Graph& graph, EventId id) {
  const Event& event = graph[id];
  Marks marks;
  if (event.previous != no_event) {
    marks = marks_[event.previous];
    const Event& previous = graph[event.previous];
    if (previous.location != event.location || event.location < 0) {
      marks.departed = marks.seq_cst;
      marks.elsewhere = event.previous;
    }
  }
  const Time earlier_seq_cst = marks.seq_cst;
  if (is_seq_cst(event)) marks.seq_cst = event.time;
  if (event.is_seq_cst_fence()) marks.fence = event.time;
  marks.version = graph.version(id + 1);
  marks_.push_back(marks);

  const Clock into = row(id, fixed);
  into.clear();
  row(id, fences).clear();
  row(id, varying).clear();
  if (any_fence_) {
    const Clock before = graph.happens_before(id);
    for (const ThreadId thread : graph.threads()) {
      if (before[thread] != 0) row(id, fences)[thread] = marks_[graph.events_of(thread)[before[thread] - 1]].fence;
    }
    into.assign(row(event.previous, fences));
  } else if (!is_seq_cst(event)) {
    return;
  }
  raise(into[event.thread], earlier_seq_cst);
  const Clock before = graph.happens_before(marks.elsewhere);
  for (const ThreadId thread : graph.threads()) {
    if (thread == event.thread || before[thread] == 0) continue;
    raise(into[thread], marks_[graph.events_of(thread)[before[thread] - 1]].departed);
  }
}

void SeqCstAxiom::add_location_edges(const Graph& graph, int location, EventId first_new) {
  const Clock sources = row(scratch, fixed);
  const Clock source_fences = row(scratch, fences);
  sources.clear();
  source_fences.clear();
  for (const ThreadId thread : graph.threads()) newest_[thread] = no_event;
  const auto enter = [&](EventId id) {
    const Event& event = graph[id];
    const EventId earlier = std::exchange(newest_[event.thread], id);
    if (is_seq_cst(event)) raise(sources[event.thread], event.time);
    if (any_fence_) source_fences.join(row(id, fences));
    if (id < first_new) return;
    marks_[id].earlier_here = earlier;
    marks_[id].seq_cst_here = is_seq_cst(event) ? event.time : earlier == no_event ? 0 : marks_[earlier].seq_cst_here;
  };

  for (const Slot& slot : graph.location(location).slots) {
    if (slot.write != no_event) {  // Into a write, mo and rb include every hb(=loc).
      row(slot.write, varying).assign(sources);
      if (any_fence_) row(slot.write, varying).join(source_fences);
      enter(slot.write);
    }
    readers_.clear();
    for (EventId id = slot.readers; id != no_event; id = graph[id].next_reader) {
      if (graph[id].kind != Kind::read) continue;
      readers_.push_back(id);
      if (any_fence_) row(id, varying).assign(source_fences);
    }
    for (auto read = readers_.rbegin(); read != readers_.rend(); ++read) {
      if (*read >= first_new && (any_fence_ || is_seq_cst(graph[*read]))) add_same_location_edges(graph, *read);
      enter(*read);
    }
  }
}

// Whatever happens before a read on its location has been entered before it.
void SeqCstAxiom::add_same_location_edges(const Graph& graph, EventId read) {
  const Clock before = graph.happens_before(read);
  for (const ThreadId thread : graph.threads()) {
    EventId id = newest_[thread];
    while (id != no_event && graph[id].time > before[thread]) id = marks_[id].earlier_here;
    if (id == no_event) continue;
    raise(row(read, fixed)[thread], marks_[id].seq_cst_here);
    if (any_fence_) row(read, fixed).join(row(id, fences));
  }
}

void SeqCstAxiom::add_fence_edges(const Graph& graph) {
  for (EventId id = 0; id < graph.size(); ++id) {
    const Event& event = graph[id];
    const Clock all = row(id, reaching);
    all.assign(row(event.previous, reaching));
    all.join(row(id, fixed));
    if (event.kind <= Kind::write) all.join(row(id, varying));
    if (!event.is_seq_cst_fence()) continue;
    const Clock into = row(id, varying);
    into.clear();
    const Clock before = graph.happens_before(id);
    for (const ThreadId thread : graph.threads()) {
      if (before[thread] == 0) continue;
      into.join(row(graph.events_of(thread)[before[thread] - 1], reaching));
      if (thread != event.thread) raise(into[thread], row(id, fences)[thread]);
    }
  }
}

// Takes each thread's events in turn, as far as their predecessors have been taken.
bool SeqCstAxiom::acyclic(const Graph& graph) {
  const Clock done = row(scratch, reaching);
  done.clear();
  const auto is_held_up = [&](EventId id) {
    return is_seq_cst(graph[id]) &&
           (!done.covers(row(id, fixed)) || (graph[id].kind != Kind::read && !done.covers(row(id, varying))));
  };
  int left = graph.size();
  for (int before = 0; left != before && left > 0;) {
    before = left;
    for (const ThreadId thread : graph.threads()) {
      const std::vector<EventId>& events = graph.events_of(thread);
      for (Time& next = done[thread]; next < events.size(); ++next, --left) {
        if (is_held_up(events[next])) break;
      }
    }
  }
  return left == 0;
}

}  // namespace ordo::engine
