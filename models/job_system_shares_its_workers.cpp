// Priorities, stall hiding and limits on parallelism hold, and a list that starts alone is shared once it runs long.
#include <cassert>
#include <chrono>
#include <vector>

#include <ordo/job_system.h>
#include <ordo/signal.h>

#include "job_models.h"

namespace {

// The urgent list is submitted by the first job, so the worker must take it before the second.
void urgent_list_interrupts() {
  ordo::JobSystem system(1, models::no_spinning);
  ordo::JobList background, urgent;
  int digits = 0;
  urgent.add([&] { digits = 10 * digits + 1; });
  background.add([&] { system.submit(urgent, {.priority = ordo::Priority::high}); });
  background.add([&] { digits = 10 * digits + 2; });
  system.submit(background, {.priority = ordo::Priority::low});
  models::watch(background);
  assert(digits == 12);
}

// The worker may be recalled at any point, and the jobs that it leaves behind are not lost.
void recall_races_with_claims() {
  ordo::JobSystem system(1, models::no_spinning);
  ordo::JobList background, urgent;
  std::vector<int> runs(1 + 2 * ordo_choose(2));
  for (int& count : runs) background.add([&count] { ++count; });
  urgent.add([] {});
  system.submit(background, {.priority = ordo::Priority::low});
  system.submit(urgent, {.priority = ordo::Priority::high});
  ordo_choose(2) == 1 ? background.wait() : models::watch(background);
  for (const int count : runs) assert(count == 1);
}

// The first list cannot pass its barrier until the worker that it stalls has turned to the second.
void stall_is_hidden() {
  ordo::JobSystem system(2, models::no_spinning);
  ordo::JobList stalled, other;
  ordo::Signal other_ran;
  stalled.add([&] { other_ran.wait(); });
  stalled.barrier();
  stalled.add([] {});
  other.add([&] { other_ran.raise(); });
  system.submit(stalled);
  system.submit(other);
  models::watch(stalled);
}

// With room for one thread, jobs may share data with no lock.
void parallelism_of_one() {
  ordo::JobSystem system(2, models::no_spinning);
  ordo::JobList list;
  int runs = 0;
  for (int i = 0; i < 3; ++i) list.add([&] { ++runs; });
  system.submit(list, {.parallelism = 1});
  list.wait();
  assert(runs == 3);
}

// The first run shows the list to be brief. The second starts alone if the worker is asleep, or as a trial, and may
// then overrun.
void brief_list_runs_alone() {
  constexpr std::chrono::milliseconds wake_cost(1);
  ordo::JobSystem system(
      1, {.idle_spins = 0, .lock_spins = 0, .wake_cost = wake_cost, .trial_runs = models::zero_to_two()});
  ordo::JobList list;
  int runs[3] = {};
  list.add([] {});
  system.run(list);
  std::this_thread::sleep_for(3 * wake_cost);
  list.add([&, overruns = ordo_choose(2)] { std::this_thread::sleep_for(2 * overruns * wake_cost), ++runs[0]; });
  list.barrier();
  for (int i = 1; i < 3; ++i) list.add([&runs, i] { runs[i] += runs[0]; });
  system.run(list);
  for (const int count : runs) assert(count == 1);
}

}  // namespace

int main() {
  models::choose(urgent_list_interrupts, recall_races_with_claims, stall_is_hidden, parallelism_of_one,
                 brief_list_runs_alone);
}
