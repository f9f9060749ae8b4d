// A job after a sync point sees the results of the group that it waits for, and stalled threads are woken for it.
#include <cassert>

#include <ordo/job_system.h>
#include <ordo/signal.h>

#include "job_models.h"

namespace {

void barrier() {
  ordo::JobSystem system(2, models::no_spinning);
  ordo::JobList list;
  int left = 0, right = 0, sum = 0;
  list.add([&] { left = 1; });
  list.add([&] { right = 2; });
  list.barrier();
  list.add([&] { sum += left + right; });
  system.run(list);
  assert(sum == 3);
}

// The job in between cannot end until the one after the sync point has run, so that must not wait for it.
void overlap() {
  ordo::JobSystem system(1 + ordo_choose(2), models::no_spinning);
  ordo::JobList list;
  ordo::Signal used;
  int made = 0, seen = 0;
  list.add([&] { made = 1; });
  list.signal();
  list.add([&] { used.wait(); });
  list.synchronize();
  list.add([&] {
    seen += made;
    used.raise();
  });
  system.run(list);
  assert(seen == 1);
}

// The two jobs after the barrier need a thread each, so whichever thread stalled there must be called back.
void stalled_thread_returns() {
  ordo::JobSystem system(1, {.idle_spins = models::zero_to_two(), .lock_spins = 0, .wake_cost{}});
  ordo::JobList list;
  ordo::Signal second_ran;
  int made = 0, seen[2] = {};
  list.add([&] { made = 1; });
  list.barrier();
  list.add([&] { second_ran.wait(), seen[0] += made; });
  list.add([&] { second_ran.raise(), seen[1] += made; });
  system.submit(list);
  list.wait();
  assert(seen[0] == 1 && seen[1] == 1);
}

}  // namespace

int main() { models::choose(barrier, overlap, stalled_thread_returns); }
