// Whatever the batches and lanes, each job runs once, sees its input, and has its result visible after the wait.
#include <cassert>
#include <vector>

#include <ordo/job_system.h>

#include "job_models.h"

namespace {

void run_jobs(unsigned workers, std::size_t count, std::size_t batch, std::size_t lane_batches, int rounds) {
  ordo::Tuning tuning = models::no_spinning;
  tuning.batch = batch;
  tuning.lane_batches = lane_batches;
  ordo::JobSystem system(workers, tuning);
  ordo::JobList list;
  std::vector<int> values(count);
  for (int round = 0; round < rounds; ++round) {
    for (int& value : values) {
      value = 10 * round;
      list.add([&value] { ++value; });
    }
    system.run(list);
    for (const int value : values) assert(value == 10 * round + 1);
  }
}

void two_workers_and_the_owner() { run_jobs(2, 3, 2 * ordo_choose(2), 4, 1); }
void threads_raid_each_others_lanes() { run_jobs(1, 17, 0, 4, 1); }
void lanes_of_fixed_batches() { run_jobs(1, 5, 1 + ordo_choose(2), models::zero_to_two(), 1); }
void list_is_reused() { run_jobs(1, 2, 0, 1, 2); }

}  // namespace

int main() {
  models::choose(two_workers_and_the_owner, threads_raid_each_others_lanes, lanes_of_fixed_batches, list_is_reused);
}
