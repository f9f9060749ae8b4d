// A job may wait for a loop or a list even when no other thread is free, and a wait that could never end throws.
#include <cassert>
#include <stdexcept>

#include <ordo/job_system.h>
#include <ordo/signal.h>

#include "job_models.h"

namespace {

void loop_inside_a_job() {
  ordo::JobSystem system(1 + ordo_choose(2), models::no_spinning);
  ordo::JobList list;
  int sum = 0;
  list.add([&] {
    int parts[2] = {};
    system.parallel_for(0, 2, [&](int i) { parts[i] += i + 1; });
    sum = parts[0] + parts[1];
  });
  system.submit(list);
  ordo_choose(2) == 1 ? list.wait() : models::watch(list);
  assert(sum == 3);
}

void cycle_through_a_dependency() {
  ordo::JobSystem system(2, models::no_spinning);
  ordo::JobList first, second;
  int runs = 0;
  second.add([&] { ++runs; });
  first.add([&] {
    system.submit(second, {.after = {&first}});
    second.wait();
  });
  const bool refused = models::throws<std::logic_error>([&] { system.run(first); });
  second.wait();
  assert(refused && runs == 1);
}

}  // namespace

int main() { models::choose(loop_inside_a_job, cycle_through_a_dependency); }
