// Each event has four clocks, all of seq_cst events:
//   fences    the seq_cst fences that happen before it, or are it
//   incoming  the sources of the scb edges into it
//   observed  the fences that happen before something eco-before it
//   reaching  `incoming` and `observed` of it and all that precede it in its thread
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
  words_ = graph.clock_words();
  any_fence_ = graph.seq_cst_fences() > 0;
  clocks_.assign((graph.size() + 2) * rows * words_, ClockWord{});
  marks_.resize(graph.size());
  locations_.clear();
  for (EventId id = 0; id < graph.size(); ++id) {
    add_program_edges(graph, id);
    const Event& event = graph[id];
    if (event.kind == Kind::write && graph.location(event.location).slots[1].write == id) {
      locations_.push_back(event.location);
    }
  }
  // A location that nobody wrote has no mo or rb, but its reads still give hb(=loc).
  for (EventId id = 0; id < graph.size(); ++id) {
    const Event& event = graph[id];
    if (event.kind != Kind::read) continue;
    const std::vector<Slot>& slots = graph.location(event.location).slots;
    if (slots.size() == 1 && slots[0].readers == id) locations_.push_back(event.location);
  }
  for (const int location : locations_) add_location_edges(graph, location);
  if (any_fence_) add_fence_edges(graph);
  return acyclic(graph);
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
  marks_[id] = marks;

  const Clock into = row(id, incoming);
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

void SeqCstAxiom::add_location_edges(const Graph& graph, int location) {
  const Clock sources = row(scratch, incoming);
  const Clock source_fences = row(scratch, fences);
  sources.clear();
  source_fences.clear();
  for (const ThreadId thread : graph.threads()) newest_[thread] = no_event;
  const auto enter = [&](EventId id) {
    const Event& event = graph[id];
    Marks& marks = marks_[id];
    marks.earlier_here = std::exchange(newest_[event.thread], id);
    marks.seq_cst_here = marks.earlier_here == no_event ? 0 : marks_[marks.earlier_here].seq_cst_here;
    if (is_seq_cst(event)) raise(sources[event.thread], marks.seq_cst_here = event.time);
    if (any_fence_) source_fences.join(row(id, fences));
  };

  for (const Slot& slot : graph.location(location).slots) {
    if (slot.write != no_event) {  // Into a write, mo and rb include every hb(=loc).
      row(slot.write, incoming).join(sources);
      if (any_fence_) {
        row(slot.write, incoming).join(source_fences);
        row(slot.write, observed).assign(source_fences);
      }
      enter(slot.write);
    }
    readers_.clear();
    for (EventId id = slot.readers; id != no_event; id = graph[id].next_reader) {
      if (graph[id].kind != Kind::read) continue;
      readers_.push_back(id);
      if (any_fence_) row(id, observed).assign(source_fences);
    }
    for (auto read = readers_.rbegin(); read != readers_.rend(); ++read) {
      if (any_fence_ || is_seq_cst(graph[*read])) add_same_location_edges(graph, *read);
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
    raise(row(read, incoming)[thread], marks_[id].seq_cst_here);
    if (any_fence_) row(read, incoming).join(row(id, fences));
  }
}

void SeqCstAxiom::add_fence_edges(const Graph& graph) {
  for (EventId id = 0; id < graph.size(); ++id) {
    const Event& event = graph[id];
    const Clock all = row(id, reaching);
    all.assign(row(event.previous, reaching));
    all.join(row(id, incoming));
    all.join(row(id, observed));
    if (!event.is_seq_cst_fence()) continue;
    const Clock into = row(id, incoming);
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
  int left = graph.size();
  for (int before = 0; left != before && left > 0;) {
    before = left;
    for (const ThreadId thread : graph.threads()) {
      const std::vector<EventId>& events = graph.events_of(thread);
      for (Time& next = done[thread]; next < events.size(); ++next, --left) {
        if (is_seq_cst(graph[events[next]]) && !done.covers(row(events[next], incoming))) break;
      }
    }
  }
  return left == 0;
}

}  // namespace ordo::engine
