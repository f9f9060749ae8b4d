// Exceptions, cancellation and statistics reach the owner without a race, and the list can be used again.
#include <cassert>

#include <ordo/job_system.h>

#include "job_models.h"

namespace {

void two_jobs_throw() {
  ordo::JobSystem system(2, models::no_spinning);
  ordo::JobList list;
  int runs[2] = {};
  for (int& count : runs) list.add([&count] { throw ++count; });
  const bool thrown = models::throws<int>([&] { system.run(list); });
  assert(thrown && runs[0] == 1 && runs[1] == 1);
}

void statistics_survive_an_error_and_reuse() {
  ordo::JobSystem system(1, models::no_spinning);
  ordo::JobList list(ordo::JobList::Statistics::on);
  list.add("throws", [] { throw 1; });
  list.add("returns", [] {});
  system.submit(list);
  const bool thrown = models::throws<int>([&] { models::watch(list); });
  list.add("again", [] {});
  system.submit(list);
  assert(thrown && list.statistics().jobs[1].ran && list.statistics().jobs[1].name == "returns");
  list.wait();
  assert(list.statistics().jobs.size() == 1 && list.statistics().jobs[0].ran);
}

// Jobs may or may not have started, but none runs twice, or after one that it waits for was skipped.
void owner_cancels() {
  ordo::JobSystem system(1, models::no_spinning);
  ordo::JobList list;
  int runs[3] = {};
  for (int i = 0; i < 3; ++i) {
    if (i == 2) list.barrier();
    list.add([&runs, i] { ++runs[i]; });
  }
  system.submit(list);
  list.cancel();
  list.wait();
  assert(runs[0] <= 1 && runs[1] <= 1 && runs[2] <= runs[0] * runs[1]);
}

void loop_throws() {
  ordo::JobSystem system(1, models::no_spinning);
  int runs[3] = {};
  const bool thrown = models::throws<int>([&] {
    system.parallel_for(0, 3, [&](int i) {
      if (++runs[i] == i) throw i;
    });
  });
  assert(thrown && runs[0] == 1 && runs[1] == 1 && runs[2] <= 1);
}

}  // namespace

int main() { models::choose(two_jobs_throw, statistics_survive_an_error_and_reuse, owner_cancels, loop_throws); }
