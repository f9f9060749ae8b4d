#include "runtime/rests.h"

#include <algorithm>

#include "engine/mix.h"
#include "runtime/atomics.h"

namespace ordo::runtime {

namespace {

std::size_t group_of(Address condition) { return engine::mix(condition, 0) % std::tuple_size_v<Waits::Waiters>; }

}  // namespace

std::optional<Waits::Plan> Waits::next_plan(bool tried_lock) const {
  if (!refuted(tried_lock)) return std::nullopt;
  if (tried_lock && left_out_lock_) return Plan{Sleep::unabridged};
  if (is_in_doubt()) return Plan{Sleep::real};
  Plan plan = plan_;
  std::ranges::transform(plan.known, seen_, plan.known.begin(), std::bit_or<std::uint64_t>());
  return plan;
}

bool Waits::needs_whole_view() const {
  return left_out_time_ || std::ranges::any_of(ruled_out_, [](std::uint64_t threads) { return threads != 0; });
}

void Waits::add(SharedWaiters& to, const SharedWaiters& opposite, std::size_t group, std::uint64_t threads) {
  if ((threads & ~to[group]) == 0) return;
  to[group] |= threads;
  if ((threads & opposite[group]) != 0) raise(surprised_);
}

void Waits::note_waiters(Address condition, std::uint64_t threads) {
  add(seen_, ruled_out_, group_of(condition), threads);
}

bool Waits::rule_out(Address condition, std::uint64_t threads) {
  if ((plan_.known[group_of(condition)] & threads) != 0) return false;
  add(ruled_out_, seen_, group_of(condition), threads);
  return true;
}

void begin_rest(Address condition) {
  run.current->rests_on = condition;
  run.current->rests_since = run.accessor.clock[run.current->id];
}

// Only what happens before the notification is looked at, so the outcome does not depend on the order of the replay.
void notify_resting(Address condition, bool all) {
  run.current->loops.note_residue();
  std::uint64_t at_rest = 0;
  bool reaches_one = false;
  for (const Thread* thread : run.live) {
    if (thread->rests_since >= run.accessor.clock[thread->id]) continue;
    at_rest |= thread->bit();
    reaches_one |= thread->rests_on == condition;
  }
  if (reaches_one && (all || run.waits->rule_out(condition, ~(at_rest | run.current->bit())))) discard();
}

}  // namespace ordo::runtime
