#include "engine/exhaustive/graph.h"

#include <algorithm>

namespace ordo::engine {

Graph::Graph() {
  spawn_of_[0] = no_event;
  grow();
}

void Graph::grow() {
  events_.resize(std::max<std::size_t>(64, events_.size() * 2));
  clocks_.resize((events_.size() + 1) * 3 * words_);
}

void Graph::widen(ThreadId thread) {
  const std::vector<Decision> trail(events_.begin(), events_.begin() + size_);
  truncate(0);
  words_ = thread / lanes_per_word + 1;
  clocks_.assign((events_.size() + 1) * 3 * words_, ClockWord{});
  for (const Decision& decision : trail) append(decision);
}

int Graph::locate(const Operation& operation) {
  const auto [entry, fresh] = location_of_.try_emplace(operation.location, locations_.size());
  if (fresh) locations_.emplace_back();
  Location& location = locations_[entry->second];
  if (location.unused()) location.slots[0].value = operation.initial;
  return entry->second;
}

bool Graph::finished(ThreadId thread) const {
  const EventId last = last_of(thread);
  return last != no_event && events_[last].operation.action == Action::finish;
}

EventId Graph::first_write_of(ThreadId thread) const {
  const auto found =
      std::ranges::find(by_thread_[thread], Kind::write, [this](EventId id) { return events_[id].kind; });
  return found == by_thread_[thread].end() ? no_event : *found;
}

void Graph::append(const Decision& decision) {
  if (decision.operation.action == Action::spawn && decision.choice >= unsigned(words_ * lanes_per_word)) {
    widen(decision.choice);
  }
  if (std::size_t(size_) == events_.size()) grow();

  const EventId id = size_++;
  Event& event = events_[id];
  static_cast<Decision&>(event) = decision;
  std::vector<EventId>& siblings = by_thread_[event.thread];
  event.serial = ++appends_;
  event.source = no_event;
  event.order = event.operation.order;
  event.completes = true;
  event.latest = true;
  if (siblings.empty()) {
    const EventId spawn = spawn_of_[event.thread];
    event.previous = event.release_fence = event.last_gap = no_event;
    event.has_consumed = false;
    happens_before(id).assign(message(spawn));
    prefix(id).assign(prefix(spawn));
  } else {
    event.previous = siblings.back();
    event.release_fence = events_[event.previous].release_fence;
    event.last_gap = events_[event.previous].last_gap;
    event.has_consumed = events_[event.previous].has_consumed;
    happens_before(id).assign(happens_before(event.previous));
    prefix(id).assign(prefix(event.previous));
  }
  siblings.push_back(id);
  happens_before(id)[event.thread] = prefix(id)[event.thread] = event.time = siblings.size();
  cycles_ += event.operation.cycle.length != 0;
  if (event.operation.gap != 0 && (event.previous == no_event || events_[event.previous].completes)) {
    event.last_gap = id;
    ++gaps_;
  }

  if (event.kind == Kind::other) return add_other(event, id);
  Location& location = locations_[event.location];
  if (location.unused()) location.slots[0].value = event.operation.initial;
  if (event.kind == Kind::write) return add_write(event, id);
  add_read(event, id);
}

void Graph::add_read(Event& event, EventId id) {
  event.completes = false;
  if (event.kind == Kind::wait) event.order = Order::relaxed;
  if (event.kind == Kind::wait && event.tail != 0) waits_with_tails_.push_back(id);
  if (event.kind == Kind::wait && !event.revisited) return;

  Location& location = locations_[event.location];
  Slot& slot = location.slots[event.choice];
  event.source = slot.write;
  event.value = slot.value;
  event.latest = event.choice == location.last();
  event.next_reader = slot.readers;
  slot.readers = id;
  if (event.kind == Kind::wait) return;

  const bool fails = event.is_update() && (event.spurious || !event.operation.guard.accepts(event.value));
  if (fails) event.order = event.operation.failure_order;
  event.completes = fails || !event.is_update();
  event.has_consumed |= event.order == Order::consume;
  prefix(id).join(prefix(event.source));
  if (acquires(event.order)) happens_before(id).join(message(event.source));
}

void Graph::add_write(Event& event, EventId id) {
  if (releases(event.order)) {
    release(event, id);
  } else {
    message(id).assign(message(event.release_fence));
  }
  event.value = event.operation.operand;
  repeated_stores_ += event.operation.repeated;
  if (event.is_update()) {  // Only updates continue a release sequence.
    const Event& read = events_[event.previous];
    event.source = read.source;
    event.value = event.operation.apply(read.value);
    message(id).join(message(event.source));
  }

  std::vector<Slot>& slots = locations_[event.location].slots;
  event.place = event.choice;
  event.latest = event.place == slots.size();
  slots.emplace_back();
  for (std::size_t place = slots.size() - 1; place > event.place; --place) {
    slots[place] = slots[place - 1];
    events_[slots[place].write].place = place;
  }
  slots[event.place] = {id, no_event, event.value};
}

void Graph::add_other(Event& event, EventId id) {
  event.value = event.choice;
  switch (event.operation.action) {
    case Action::fence:
      for (EventId earlier = event.previous; acquires(event.order) && earlier != no_event;) {
        const Event& read = events_[earlier];
        if (read.operation.action == Action::fence && acquires(read.order)) break;
        if (read.kind == Kind::read) happens_before(id).join(message(read.source));
        earlier = read.previous;
      }
      if (releases(event.order)) {
        release(event, id);
        event.release_fence = id;
      }
      seq_cst_fences_ += event.is_seq_cst_fence();
      break;
    case Action::spawn:
      release(event, id);
      if (event.operation.follows != 0) message(id).assign(message(spawn_of_[event.operation.follows]));
      spawn_of_[event.choice] = id;
      threads_.push_back(event.choice);
      break;
    case Action::finish:
      release(event, id);
      event.completes = false;
      break;
    case Action::join:
      happens_before(id).join(message(last_of(event.operation.operand)));
      prefix(id).join(prefix(last_of(event.operation.operand)));
      break;
    default:
      break;
  }
}

// A release publishes all that its thread has consumed, dependent or not.
void Graph::release(const Event& event, EventId id) {
  message(id).assign(happens_before(id));
  if (event.has_consumed) join_consumed(message(id), id, ~std::uint64_t{0});
}

void Graph::join_consumed(Clock into, EventId last, std::uint64_t which) const {
  for (const EventId id : by_thread_[events_[last].thread]) {
    if (id > last) break;
    if (events_[id].kind != Kind::read || events_[id].order != Order::consume) continue;
    if (which & 1) into.join(message(events_[id].source));
    which = static_cast<std::int64_t>(which) >> 1;
  }
}

void Graph::truncate(EventId size) {
  while (size_ > size) {
    const Event& event = events_[--size_];
    by_thread_[event.thread].pop_back();
    cycles_ -= event.operation.cycle.length != 0;
    gaps_ -= event.last_gap == size_;
    if (event.kind == Kind::wait && event.tail != 0) waits_with_tails_.pop_back();
    if (event.kind == Kind::other) {
      seq_cst_fences_ -= event.is_seq_cst_fence();
      if (event.operation.action == Action::spawn) threads_.pop_back();
      continue;
    }
    std::vector<Slot>& slots = locations_[event.location].slots;
    if (event.kind == Kind::write) {
      for (std::size_t place = event.place; place + 1 < slots.size(); ++place) {
        slots[place] = slots[place + 1];
        events_[slots[place].write].place = place;
      }
      slots.pop_back();
      repeated_stores_ -= event.operation.repeated;
    } else if (event.kind == Kind::read || event.revisited) {
      slots[event.choice].readers = event.next_reader;
    }
  }
}

Clock Graph::view(EventId previous, const Operation& operation) const {
  if (operation.dependencies == 0 || previous == no_event) return happens_before(previous);
  const Clock view(scratch_.data(), words_);
  view.assign(happens_before(previous));
  join_consumed(view, previous, operation.dependencies);
  return view;
}

std::uint32_t Graph::earliest_visible(int location, Clock view) const {
  const std::vector<Slot>& slots = locations_[location].slots;
  for (std::uint32_t place = slots.size() - 1; place > 0; --place) {
    if (contains(view, slots[place].write)) return place;
    for (EventId reader = slots[place].readers; reader != no_event; reader = events_[reader].next_reader) {
      if (events_[reader].kind == Kind::read && contains(view, reader)) return place;
    }
  }
  return 0;
}

bool Graph::taken(int location, std::uint32_t place) const {
  const std::vector<Slot>& slots = locations_[location].slots;
  return place + 1 < slots.size() && events_[slots[place + 1].write].is_update();
}

}  // namespace ordo::engine
