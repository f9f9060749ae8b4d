// No wake-up is lost: the workers finish a list with no help from its owner, however long they spin before they sleep.
// Once poll() says so, the results are visible and the list can be destroyed under the worker that finished it.
#include <cassert>
#include <memory>

#include <ordo/job_system.h>

#include "job_models.h"

namespace {

void poll_and_destroy(unsigned workers, const ordo::Tuning& tuning) {
  ordo::JobSystem system(workers, tuning);
  auto list = std::make_unique<ordo::JobList>();
  int results[2] = {};
  for (int& result : results) list->add([&result] { ++result; });
  list->signal();
  system.submit(*list);
  models::watch(*list);
  list.reset();
  assert(results[0] == 1 && results[1] == 1);
}

void two_sleeping_workers() { poll_and_destroy(2, models::no_spinning); }

void spinning_worker() {
  poll_and_destroy(1, {.idle_spins = models::zero_to_two(), .lock_spins = models::zero_to_two(), .wake_cost{}});
}

}  // namespace

int main() { models::choose(two_sleeping_workers, spinning_worker); }
