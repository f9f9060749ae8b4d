// No task is lost, however often threads try the pool's locks before they sleep on them.
#include <cassert>

#include <ordo/thread_pool.h>

#include "job_models.h"

int main() {
  int runs = 0;
  {
    ordo::ThreadPool pool(1, {.idle_spins = 0, .lock_spins = models::zero_to_two()});
    pool.enqueue([&runs] { ++runs; });
  }
  assert(runs == 1);
}
