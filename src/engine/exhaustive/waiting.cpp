// Loops as waits. A thread that has come round to the same state stops there. Where only its last read kept it in
// the loop, that read is taken back and becomes a wait, so that a later write resumes the thread without a revisit.
// (After Awamoche: Kokologiannakis, Marmanis, Vafeiadis, CAV 2023. Here loops are recognised as they run.)
#include <algorithm>

#include "engine/exhaustive/exhaustive.h"

namespace ordo::engine {

bool Exhaustive::stops_in_cycle(ThreadId thread, Action action, Cycle cycle) {
  const Round round(graph_, thread, graph_.events_of(thread).size(), cycle);
  if (round.silent(pass_.allowance())) {
    if (pass_.allowance().keeps_a_round && !has_kept_round_before(round)) return false;
    const Allowance assumed = round.assumes(pass_.allowance());
    Pass::note(pass_.cut_locks_, assumed.loud_locks);
    Pass::note(pass_.cut_echoes_, assumed.loud_echoes);
    if (!pass_.cut_store_round_ && assumed.loud_stores) pass_.cut_store_round_ = true;
    return true;
  }
  if (action == Action::covered) return false;
  if (round.repetitions() <= pass_.allowance().rounds) return false;
  cut_loud_round_ = true;
  if (!pass_.cut_loud_round_) pass_.cut_loud_round_ = true;
  return true;
}

// `thread` has just stopped. Returns false if the execution ends here.
bool Exhaustive::retract_round(ThreadId thread, Cycle cycle) {
  if (options_.replay && moves_made_ < options_.replay->size()) return true;
  const Round round(graph_, thread, graph_.events_of(thread).size(), cycle);
  if (!round.silent(pass_.allowance())) return true;

  // A round that took its turn from another thread by a revisit, after its only read, can never be taken back.
  const auto is_read = [&](EventId id) { return graph_[id].kind == Kind::read; };
  const auto stole = [&](EventId id) {
    return graph_[id].kind == Kind::write && id + 1 < graph_.size() && graph_[id + 1].revisited &&
           graph_[id + 1].source == id;
  };
  if (std::ranges::count_if(round.events(), is_read) == 1 &&
      std::any_of(std::ranges::find_if(round.events(), is_read), round.events().end(), stole)) {
    return end(Ending::abandoned);
  }
  if (graph_.back().thread != thread) return true;

  // After the last read there may be only fences and writes that nobody has seen; before it, only repeated stores.
  const std::span<const EventId> events = round.events();
  auto last_read = events.end();
  EventId at = graph_.size();
  do {
    if (last_read == events.begin() || *--last_read != --at) return true;
    const Event& event = graph_[at];
    if (event.operation.repeated) return true;
    if (event.kind == Kind::other && event.operation.action != Action::fence) return true;
  } while (graph_[at].kind != Kind::read);
  const auto is_write = [&](EventId id) { return graph_[id].kind == Kind::write && !graph_[id].operation.repeated; };
  if (std::any_of(events.begin(), last_read, is_write)) return true;

  Decision wait = graph_[at];
  const bool may_be_revisited = graph_[at].latest && !wait.spurious;
  const bool in_place = cycle.resumable && cycle.length == 1;
  wait.kind = Kind::wait;
  wait.in_vain = !round.avoidable() && pending_[thread]->action != Action::covered;
  wait.sleeps = cycle.sleeps;
  wait.tail = cycle.tail;
  wait.lead = std::count_if(events.begin(), last_read, [&](EventId id) { return graph_[id].completes; });
  branches_.cancel_after(at);
  stopped_ &= ~(std::uint64_t{1} << thread);
  retracted_ |= std::uint64_t{1} << thread;
  replayed_ = at;

  // The thread is back at the operation that it announced before, so the engine can simply answer it again.
  if (!may_be_revisited) return (in_place && !wait.revisited && add_sibling(at)) || end(Ending::abandoned);
  graph_.truncate(at);
  graph_.append(wait);
  again_ = !in_place;
  return in_place || end(Ending::abandoned);
}

}  // namespace ordo::engine
