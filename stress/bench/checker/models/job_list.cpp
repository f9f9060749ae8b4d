// A list of N jobs, then a sync point and a job that sums their results, on two workers and the owner.
#include <ordo/job_system.h>

#include <array>
#include <cassert>
#include <numeric>

int main() {
  ordo::JobSystem system(2, {.idle_spins = 0, .lock_spins = 0, .wake_cost{}});
  ordo::JobList list;
  std::array<int, N> values{};
  int sum = 0;
  for (int& value : values) list.add([&value] { value = 1; });
  list.barrier();
  list.add([&] { sum = std::accumulate(values.begin(), values.end(), 0); });
  system.submit(list);
  list.wait();
  assert(sum == N);
}
