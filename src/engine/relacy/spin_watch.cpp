// Counts the rounds of spin loops.
#include "engine/relacy/spin_watch.h"

#include <algorithm>
#include <bit>
#include <climits>

#include "engine/mix.h"

namespace ordo::engine::relacy {
namespace {

// Enough for a thread to have settled on the latest values and to have gone round with them.
constexpr int rounds_alone = 4;
// Where threads change what the others see, each round is only a chance to get by. At one in four, all of these
// chances fail once in 10^12.
constexpr int rounds_together = 96;

}  // namespace

void SpinWatch::begin(ThreadId thread) {
  loops_[thread] = {};
  progress();
}

bool SpinWatch::announce(ThreadId thread, Cycle cycle) {
  Loop& loop = loops_[thread];
  ++loop.operations;
  if (loop.streak == 0 || cycle.length < loop.operations) {
    if (loop.operations < loop.longest) {  // Within a round, perhaps in an inner loop.
      active_ |= only(thread);
      return false;
    }
    begin(thread);
    if (cycle.length == 0) return false;
  }
  loop = {.streak = loop.streak + 1, .longest = std::max<int>(loop.longest, cycle.length), .cycle = cycle};
  if (seen_.insert(mix(values_, thread)).second) {
    restart();
  } else {
    ++repeats_;
    ++rounds_[thread];
    counted_ = true;
  }
  active_ |= only(thread);
  return true;
}

void SpinWatch::wrote(Value location, Value before, Value after) {
  if (before == after) return;
  values_ += mix(location, after) - mix(location, before);
  changed_ = true;
}

void SpinWatch::progress() {
  if (!seen_.empty()) seen_.clear();
  values_ = 0;
  repeats_ = 0;
  restart();
}

void SpinWatch::restart() {
  if (counted_) rounds_.fill(0);
  counted_ = changed_ = false;
  active_ = 0;
}

bool SpinWatch::stuck(Threads runnable, bool certain) {
  const auto fewest_rounds = [&](Threads threads) {
    int fewest = INT_MAX;
    for (; threads != 0; threads &= threads - 1) fewest = std::min(fewest, rounds_[std::countr_zero(threads)]);
    return fewest;
  };
  const Threads involved = runnable | active_;
  const int needed = certain && changed_ && !std::has_single_bit(involved) ? rounds_together : rounds_alone;
  if (fewest_rounds(involved) >= needed) return true;
  // A thread may have left its loop and parked for good. Counting afresh leaves it out unless it wakes.
  if (fewest_rounds(runnable) >= needed + rounds_together) restart();
  return false;
}

bool SpinWatch::asleep(Threads threads) const {
  for (; threads != 0; threads &= threads - 1) {
    if (!loops_[std::countr_zero(threads)].cycle.sleeps) return false;
  }
  return true;
}

bool SpinWatch::could_time_out(Threads threads) const {
  for (; threads != 0; threads &= threads - 1) {
    if (loops_[std::countr_zero(threads)].cycle.avoidable) return true;
  }
  return false;
}

}  // namespace ordo::engine::relacy
