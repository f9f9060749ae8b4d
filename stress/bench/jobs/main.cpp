// Times ordo's job system beside its peers, prints each ratio, and exits 1 if one misses its target.
// usage: bench-jobs [TEXT]    runs only the workloads whose name contains TEXT
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string_view>
#include <thread>

#include "measure.h"
#include "workload.h"

namespace bench {
namespace {

using namespace std::chrono_literals;

// Each number is how many times as fast as the best of that kind ordo must be; zero sets no target.
struct Goals {
  double per_job = 0;
  double loop = 0;
  double mutex_pool = 0;
};

struct Workload {
  std::string name;
  std::vector<std::vector<Job>> phases;
  Goals goals;
  Clock::duration idle{};  // Before each run.
};

std::vector<Job> even(std::uint32_t count, std::uint32_t cycles) {
  return make_jobs(count, [cycles](std::uint32_t) { return cycles; });
}

// 1,000 jobs of 1,000 cycles on average, with 80% of the work in the hundred from `first`.
std::vector<Job> skewed(std::uint32_t first) {
  return make_jobs(1000, [first](std::uint32_t i) { return i >= first && i < first + 100 ? 8000 : 222; });
}

std::vector<Workload> workloads() {
  constexpr Goals tiny{.per_job = 4, .mutex_pool = 2};
  constexpr Goals batch{.loop = 1 / 1.05, .mutex_pool = 2};
  std::mt19937 random(1);
  return {
      {"1,000 x empty", {even(1000, 0)}, tiny},
      {"100,000 x empty", {even(100'000, 0)}, tiny},
      {"16 x 1,000 cycles", {even(16, 1000)}, batch},
      {"1,000 x 1,000 cycles", {even(1000, 1000)}, batch},
      {"1,000 x 1,000 cycles, skewed", {skewed(0)}, batch},
      {"100 phases of 64 x 1,000 cycles", {100, even(64, 1000)}, batch},
      {"16 x 1,000 cycles after 16 ms idle", {even(16, 1000)}, {.per_job = 2, .loop = 2, .mutex_pool = 2}, 16ms},
      {"1,000 x 1,000 cycles, skewed at the end", {skewed(900)}, batch},
      {"10,000 x 100 cycles", {even(10'000, 100)}, {.mutex_pool = 2}},
      {"200 x 1,000 to 100,000 cycles", {make_jobs(200, [&](auto) { return 1000 + random() % 99'000; })}, {}},
      {"64 x 100,000 cycles after 16 ms idle", {even(64, 100'000)}, {}, 16ms},
  };
}

// The median nanoseconds per job of one turn. Ends the program if a job was lost or ran twice.
double take_turn(const Contender& contender, const Workload& workload) {
  std::uint64_t jobs = 0, ids = 0;
  for (const std::vector<Job>& phase : workload.phases) {
    for (const Job& job : phase) ++jobs, ids += job.id;
  }
  const std::uint64_t ids_before = ids_run();
  const bool cold = workload.idle > 0ms;
  if (!cold) std::this_thread::sleep_for(3ms);  // The last contender's threads stop spinning.
  std::vector<double> times;
  const Clock::time_point end = Clock::now() + 8ms;
  do {
    std::this_thread::sleep_for(workload.idle);
    const Clock::time_point start = Clock::now();
    contender.run(workload.phases);
    times.push_back(nanoseconds_since(start) / static_cast<double>(jobs));
  } while (times.size() < 3 || Clock::now() < end);
  if (ids_run() - ids_before != ids * times.size()) {
    std::fprintf(stderr, "%s did not run each job once\n", contender.name.c_str());
    std::exit(2);
  }
  return median(times);
}

void measure(const Workload& workload, const std::vector<Contender>& contenders, Targets& targets) {
  std::vector<Times> times(contenders.size());
  for (int round = 0; round < 11; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) times[i].push_back(take_turn(contenders[i], workload));
  }
  std::printf("\n%s (ns per job)", workload.name.c_str());
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::printf("%s%s %.1f", i % 4 == 0 ? "\n  " : " | ", contenders[i].name.c_str(), median(times[i]));
  }
  std::puts("");

  const auto best = [&](Role role) {
    std::size_t found = contenders.size();
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if (contenders[i].role == role && (found == contenders.size() || median(times[i]) < median(times[found]))) {
        found = i;
      }
    }
    return found;
  };
  const auto compare = [&](Role our_role, Role their_role, double goal) {
    const std::size_t ours = best(our_role), theirs = best(their_role);
    targets.ratio(contenders[ours].name + " / " + contenders[theirs].name, speed_ratio(times[ours], times[theirs]),
                  goal);
  };
  compare(Role::ordo, Role::per_job, workload.goals.per_job);
  compare(Role::ordo, Role::loop, workload.goals.loop);
  compare(Role::ordo, Role::mutex_pool, workload.goals.mutex_pool);
  compare(Role::ordo_submit, Role::loop, 0);
  compare(Role::ordo_loop, Role::loop, 0);
  compare(Role::ordo_pool, Role::mutex_pool, 0);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  const std::string_view filter = argc > 1 ? argv[1] : "";
  int chosen = 0;
  const auto wanted = [&](std::string_view name) { return name.find(filter) != name.npos && ++chosen; };
  const unsigned threads = std::max(std::thread::hardware_concurrency(), 2U);
  std::printf("%u threads. A ratio is how many times as fast ordo is as the best peer of a kind.\n", threads);

  Targets targets;
  if (wanted("idle scheduler")) {
    std::puts("\nidle scheduler");
    targets.load("share of one core, over 0.5 s from the last job", idle_load(threads), 0.002);
  }
  std::vector<Contender> contenders = ordo_contenders(threads);
  for (Contender& peer : peers(threads)) contenders.push_back(std::move(peer));
  for (const Workload& workload : workloads()) {
    if (wanted(workload.name)) measure(workload, contenders, targets);
  }
  if (wanted("triple buffer")) measure_hand_off(targets);

  if (chosen == 0) {
    std::fprintf(stderr, "bench-jobs: no workload's name contains '%s'\n", argv[1]);
    return 2;
  }
  std::printf("\n%d targets missed\n", targets.misses());
  return targets.misses() > 0;
}
