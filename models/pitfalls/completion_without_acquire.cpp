// fails: data-race
// The owner watches the count of unfinished jobs with what amounts to a plain load. It sees zero, but nothing makes
// the jobs' writes visible to it. On x86-64 both loads are the same instruction, so no test there shows it.
#include <atomic>
#include <cassert>
#include <thread>

int main() {
  std::atomic<int> unfinished{2};
  int results[2] = {};
  const auto run_job = [&](int job) {
    results[job] = 1;
    unfinished.fetch_sub(1, std::memory_order_release);
  };
  const std::jthread first(run_job, 0), second(run_job, 1);
  while (unfinished.load(std::memory_order_relaxed) > 0) std::this_thread::yield();
  assert(results[0] + results[1] == 2);
}
