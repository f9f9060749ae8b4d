#include "engine/exhaustive/exhaustive.h"

#include <algorithm>
#include <utility>

#include "engine/exhaustive/needed_rounds.h"
#include "engine/exhaustive/stuck.h"

namespace ordo::engine {

namespace {

constexpr Operation start_operation{.action = Action::start};

bool reads(const Operation& operation) {
  return operation.action == Action::load || operation.action == Action::update;
}

}  // namespace

std::optional<Allowance> Pass::wider_allowance() const {
  Allowance wider = allowance_;
  wider.loud_locks |= cut_locks_ & tried_locks_;
  wider.loud_echoes |= cut_echoes_ & overwritten_;
  wider.loud_stores |= cut_store_round_ && exposed_store_;
  wider.rounds += cut_loud_round_ && rounds_needed_ >= allowance_.rounds;
  return wider == allowance_ ? std::nullopt : std::optional(wider);
}

ThreadId Pass::child(ThreadId parent, int number) {
  const std::uint16_t origin = parent * max_threads + number + 1;
  for (ThreadId id = 1; id < max_threads && number < max_threads; ++id) {
    std::uint16_t found = origins_[id].load();
    if (found == origin || (found == 0 && (origins_[id].compare_exchange_strong(found, origin) || found == origin))) {
      return id;
    }
  }
  return 0;
}

Exhaustive::Exhaustive(ExhaustiveOptions options, Pass& pass)
    : options_(std::move(options)), pass_(pass), branches_(options_.shard, options_.shards) {}

bool Exhaustive::begin() {
  for (bool viable = std::exchange(again_, false); !viable;) {
    Decision event;
    Decision after;
    const std::optional<Branch> branch = branches_.pop(graph_, event, after);
    if (!branch) return false;
    if (branch->type == Branch::Type::revisit) {
      viable = revisit(branch->choice);
    } else if (branch->type == Branch::Type::place) {
      event.choice = branch->choice;
      viable = add_revisit(event, after, branch->spurious);
    } else {
      viable = add_branch(*branch, event);
    }
  }
  rewind();
  return true;
}

bool Exhaustive::mark() {
  if (extended_ || options_.replay) return false;
  const ThreadId running = replayed_ == 0 ? 0 : graph_[replayed_ - 1].thread;
  marks_.push_back({graph_.version(replayed_), replayed_, static_cast<std::uint32_t>(marked_places_.size())});
  for (const ThreadId thread : graph_.threads()) {
    if (graph_.spawn_of(thread) >= replayed_) break;
    // The thread that runs is about to announce its operation.
    const Operation& pending = thread == running ? start_operation : *pending_[thread];
    marked_places_.push_back({&pending, time_[thread], pending.cycle, pending.action, thread});
  }
  return true;
}

void Exhaustive::rewind() {
  while (!marks_.empty() && !graph_.still_has(marks_.back().replayed, marks_.back().version)) {
    marked_places_.resize(marks_.back().places);
    marks_.pop_back();
  }
  replayed_ = time_[0] = 0;
  stopped_ = retracted_ = 0;
  extended_ = cut_loud_round_ = false;
  if (marks_.empty()) return;

  replayed_ = marks_.back().replayed;
  for (const Place& place : std::span(marked_places_).subspan(marks_.back().places)) {
    pending_[place.thread] = place.pending;
    pending_location_[place.thread] = -1;
    time_[place.thread] = place.time;
    // What step() would have found when the thread announced it, had the graph been as it is now.
    if (place.cycle.length != 0 && place.time == graph_.events_of(place.thread).size() &&
        stops_in_cycle(place.thread, place.action, place.cycle)) {
      stopped_ |= std::uint64_t{1} << place.thread;
    }
  }
}

const Step* Exhaustive::step(ThreadId thread, const Operation& operation) {
  pending_[thread] = &operation;
  pending_location_[thread] = -1;
  const std::vector<EventId>& events = graph_.events_of(thread);
  if (time_[thread] < events.size()) {
    const Operation& recorded = graph_[events[time_[thread]]].operation;
    if (recorded.action != operation.action || recorded.location != operation.location) [[unlikely]] {
      end(Ending::diverged);
      return nullptr;
    }
  } else if (operation.cycle.length != 0 && stops_in_cycle(thread, operation.action, operation.cycle)) {
    stopped_ |= std::uint64_t{1} << thread;
    extended_ |= replayed_ == graph_.size();
    if (replayed_ == graph_.size() && !retract_round(thread, operation.cycle)) return nullptr;
  }
  return next_step();
}

inline const Step* Exhaustive::next_step() {
  do {
    while (replayed_ < graph_.size()) {
      if (graph_[replayed_++].completes) return step_for(replayed_ - 1);
    }
  } while (extend());
  return nullptr;
}

inline const Step* Exhaustive::step_for(EventId id) {
  const Event& event = graph_[id];
  time_[event.thread] = event.time;
  step_.thread = event.thread;
  step_.wrote = event.kind == Kind::write;
  step_.latest = event.latest;
  step_.retracted = (retracted_ >> event.thread & 1) != 0;
  retracted_ &= ~(std::uint64_t{1} << event.thread);
  step_.near_gaps = !graph_.waits_with_tails().empty() ||
                    (graph_.gaps() != 0 && !graph_.happens_before(id).covers(graph_.prefix(id)));
  step_.value = step_.wrote && event.is_update() ? graph_[event.previous].value : event.value;
  step_.source = event.source == no_event ? WriteId{} : WriteId{graph_[event.source].thread, graph_[event.source].time};
  step_.clock = graph_.happens_before(id).entries();
  step_.consumed = event.order == Order::consume ? graph_.message(event.source).entries() : nullptr;
  step_.width = graph_.clock_words() * lanes_per_word;
  if (event.operation.action == Action::spawn) {
    pending_[event.choice] = &start_operation;
    time_[event.choice] = 0;
  }
  return &step_;
}

// Any policy reaches every execution. This one keeps to a thread while it can, and leaves a blocked thread alone
// until the last write lets it through, so that most locks and waits need no branch at all.
bool Exhaustive::extend() {
  extended_ = true;
  if (graph_.size() >= options_.max_steps) return end(Ending::too_long);
  if (options_.replay && moves_made_ < options_.replay->size()) {
    return follow((*options_.replay)[moves_made_++]) || end(Ending::impossible);
  }
  const bool cut_short = options_.max_steps_of_thread != 0 && stop_long_threads();
  const ThreadId current = graph_.size() == 0 ? 0 : graph_.back().thread;
  if (ready(current)) return add(current);
  for (const ThreadId thread : graph_.threads()) {
    if (ready(thread)) return add(thread);
  }
  for (const ThreadId thread : graph_.threads()) {
    if (has_untried_write(thread)) return add(thread);
  }
  if (cut_short) return end(Ending::too_long);
  note_what_loops_need();
  return end(judge_ending(graph_, pending_, pass_.allowance().loud_stores));
}

bool Exhaustive::stop_long_threads() {
  std::uint64_t long_threads = 0;
  for (const ThreadId thread : graph_.threads()) {
    if (std::ssize(graph_.events_of(thread)) >= options_.max_steps_of_thread && !graph_.finished(thread))
      long_threads |= std::uint64_t{1} << thread;
  }
  stopped_ |= long_threads;
  return long_threads != 0;
}

bool Exhaustive::ready(ThreadId thread) {
  if (graph_.finished(thread) || (stopped_ >> thread & 1) != 0) return false;
  const Operation& operation = *pending_[thread];
  if (operation.action == Action::join) return graph_.finished(operation.operand);
  if (operation.action == Action::covered) return operation.cycle.length != 0;
  if (!reads(operation)) return operation.action < Action::discard;
  if (!has_untried_write(thread)) return false;
  return !operation.blocking || operation.guard.accepts(graph_.location(pending_location(thread)).slots.back().value);
}

bool Exhaustive::has_untried_write(ThreadId thread) {
  if (graph_.finished(thread) || (stopped_ >> thread & 1) != 0 || !reads(*pending_[thread])) return false;
  if (pending_[thread]->follows != 0 && graph_.first_write_of(pending_[thread]->follows) == no_event) return false;
  const EventId last = graph_.last_of(thread);
  if (last == no_event || graph_[last].kind != Kind::wait) return true;
  const std::vector<Slot>& slots = graph_.location(graph_[last].location).slots;
  return std::any_of(slots.rbegin(), slots.rend(), [last](const Slot& slot) { return slot.write > last; });
}

int Exhaustive::pending_location(ThreadId thread) {
  if (pending_location_[thread] < 0) pending_location_[thread] = graph_.locate(*pending_[thread]);
  return pending_location_[thread];
}

// Twins can be swapped into that order only if modification order there is a chain of reads-from.
bool Exhaustive::breaks_symmetry() const {
  for (EventId id = 0; followed_ && id < graph_.size(); ++id) {
    const Event& event = graph_[id];
    if (event.operation.follows == 0 || event.kind != Kind::read) continue;
    const Clock at_start = graph_.happens_before(graph_.events_of(event.thread).front());
    const auto breaks_chain = [&](const Slot& slot) {
      return slot.write != no_event && !graph_[slot.write].is_update() && !graph_[slot.write].operation.lock &&
             !graph_.contains(at_start, slot.write);
    };
    if (graph_[graph_.first_write_of(event.operation.follows)].location != event.location ||
        std::ranges::any_of(graph_.location(event.location).slots, breaks_chain)) {
      return true;
    }
  }
  return false;
}

std::string Exhaustive::token() const {
  const bool stuck = ending_ == Ending::deadlock || ending_ == Ending::livelock;
  return (stuck ? allowance_prefix(pass_.allowance()) : "") + make_token(graph_);
}

bool Exhaustive::end(Ending ending) {
  ending_ = ending;
  return false;
}

void Exhaustive::note_what_loops_need() {
  if (graph_.repeated_stores() > 0 && !pass_.exposed_store_ && exposes_repeated_store(graph_))
    pass_.exposed_store_ = true;
  if (graph_.cycles() == 0 && !cut_loud_round_) return;
  if (pass_.rounds_needed_ >= pass_.allowance().rounds) return;
  const int needed = rounds_needed(graph_, pending_, pass_.allowance());
  if (needed >= pass_.allowance().rounds) pass_.rounds_needed_ = needed;
}

}  // namespace ordo::engine
