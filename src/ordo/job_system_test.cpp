// Several lists on one system: priorities, dependencies, parallelism, nested waits, cycles, loops and wake-ups.
#include <ordo/job_system.h>

#include <atomic>
#include <climits>
#include <cstdint>
#include <deque>
#include <latch>
#include <random>
#include <string>
#include <thread>

#include <gtest/gtest.h>

#include <ordo/signal.h>

namespace ordo {
namespace {

using namespace std::chrono_literals;

// Waits without helping.
void watch(JobList& list) {
  while (!list.poll()) std::this_thread::yield();
}

// Keeps one worker busy until release().
class Blocker {
 public:
  explicit Blocker(JobSystem& system) {
    list.add([this] {
      started_.raise();
      released_.wait();
    });
    system.submit(list);
    started_.wait();
  }
  ~Blocker() {
    release();
    list.wait();
  }
  void release() { released_.raise(); }

  JobList list;

 private:
  Signal started_, released_;
};

TEST(JobSystem, TakesTheHighestPriorityAndThenTheOldest) {
  JobSystem system(1);
  Blocker blocker(system);
  std::string order;
  JobList lists[6];
  for (int i = 0; i < 6; ++i) {
    lists[i].add([&order, i] { order += static_cast<char>('0' + i); });
    lists[i].barrier();
    lists[i].add([&order] { order += '.'; });
    system.submit(lists[i], {.priority = static_cast<Priority>(i % 3)});
  }
  blocker.release();
  for (JobList& list : lists) watch(list);
  EXPECT_EQ(order, "2.5.1.4.0.3.");
}

TEST(JobSystem, UrgentListInterruptsBetweenBatches) {
  JobSystem system(1, {.batch = 1});
  JobList background, urgent;
  std::string order;
  urgent.add([&] { order += '!'; });
  background.add([&] { system.submit(urgent, {.priority = Priority::high}); });
  for (int i = 0; i < 3; ++i) background.add([&] { order += '.'; });
  system.submit(background, {.priority = Priority::low});
  watch(background);
  EXPECT_EQ(order, "!...");
}

TEST(JobSystem, StalledWorkerTurnsToAnotherList) {
  JobSystem system(2);
  JobList stalled, other;
  Signal other_ran;
  bool hidden = false;
  stalled.add([&] { hidden = other_ran.wait_for(30s); });
  stalled.barrier();
  stalled.add([] {});
  other.add([&] { other_ran.raise(); });
  system.submit(stalled);
  system.submit(other);
  watch(stalled);
  other.wait();
  EXPECT_TRUE(hidden);
}

TEST(JobSystem, ParallelismIsReachedAndNotExceeded) {
  JobSystem system(4);
  JobList list;
  std::latch three(3);
  std::atomic<int> inside{0}, too_many{0}, arrivals{0};
  for (int i = 0; i < 60; ++i) {
    list.add([&] {
      too_many += ++inside > 3;
      if (++arrivals <= 3) three.arrive_and_wait();
      std::this_thread::yield();
      --inside;
    });
  }
  system.run(list, {.parallelism = 3});
  EXPECT_EQ(too_many, 0);
}

TEST(JobSystem, InlineRunKeepsItsDependencyAndItsThread) {
  JobSystem system(2);
  JobList first, second;
  int value = 0, seen = 0;
  std::thread::id thread;
  first.add([&] {
    std::this_thread::sleep_for(3ms);
    value = 7;
  });
  second.add([&] { seen = value, thread = std::this_thread::get_id(); });
  system.submit(first);
  system.submit(second, {.parallelism = 0, .after = {&first}});
  EXPECT_EQ(seen, 7);
  EXPECT_EQ(thread, std::this_thread::get_id());
}

TEST(JobSystem, RandomGraphsOfListsKeepTheirDependencies) {
  std::mt19937 random(2);
  for (unsigned round = 0; round < 24; ++round) {
    JobSystem system(round % 4);
    std::deque<JobList> lists(100);
    std::vector<int> depth(lists.size(), 0), expected = depth;
    for (std::size_t i = 0; i < lists.size(); ++i) {
      SubmitOptions options{.priority = static_cast<Priority>(random() % 3), .parallelism = random() % 9 ? 2U : 0U};
      const std::size_t a = i ? random() % i : 0, b = i ? i - 1 - random() % std::min<std::size_t>(i, 3) : 0;
      if (i > 0) options.after = {&lists[a], &lists[b]};
      expected[i] = expected[a] + expected[b] % 7 + 1;
      lists[i].add([&depth, i, a, b] { depth[i] = depth[a] + depth[b] % 7 + 1; });
      system.submit(lists[i], options);
    }
    round % 3 ? lists.back().wait() : watch(lists.back());
    ASSERT_EQ(depth.back(), expected.back());
    system.wait_all();
    ASSERT_EQ(depth, expected);
  }
}

TEST(JobSystem, WaiterWorksThroughALongChainAndNothingElse) {
  JobSystem system(1);
  Blocker blocker(system);
  JobList unrelated;
  bool unrelated_ran = false;
  unrelated.add([&] { unrelated_ran = true; });
  system.submit(unrelated, {.priority = Priority::high});
  std::deque<JobList> chain(1);
  int count = 0;
  for (int i = 0; i < 20'000; ++i) {
    const JobList* previous = &chain.back();
    if (i % 2 == 0) chain.emplace_back().add([&count, i] { count += count == i / 2; });
    if (i % 2 == 1) chain.emplace_back();  // An empty list passes the dependency on.
    system.submit(chain.back(), {.after = {previous}});
  }
  chain.back().wait();
  EXPECT_EQ(count, 10'000);
  EXPECT_FALSE(unrelated_ran);
}

TEST(JobSystem, RefusesDependenciesThatItCannotKeep) {
  JobSystem system(1), other_system(1);
  JobList list, unsubmitted, foreign;
  int runs = 0;
  list.add([&] { ++runs; });
  unsubmitted.add([] {});
  other_system.submit(foreign);
  for (const JobList* bad : std::initializer_list<const JobList*>{&list, &unsubmitted, &foreign, nullptr}) {
    EXPECT_THROW(system.submit(list, {.after = {bad}}), std::logic_error);
  }
  system.run(list);
  EXPECT_EQ(runs, 1);
}

int fibonacci(JobSystem& system, int n) {
  if (n < 2) return n;
  JobList list;
  int parts[2] = {};
  for (int i = 0; i < 2; ++i) list.add([&system, &parts, n, i] { parts[i] = fibonacci(system, n - 1 - i); });
  system.submit(list);
  list.wait();
  return parts[0] + parts[1];
}

TEST(JobSystem, JobsWaitForListsOfTheirOwn) {
  for (const unsigned workers : {0, 1, 3}) {
    JobSystem system(workers);
    EXPECT_EQ(fibonacci(system, 14), 377);
  }
}

TEST(JobSystem, WaitThatCouldNeverEndThrowsInTheJob) {
  JobSystem system(2);
  JobList list, later;
  int runs = 0;
  const auto expect_cycle = [&](auto job) {
    list.add(job);
    EXPECT_THROW(system.run(list), std::logic_error);
  };
  expect_cycle([&] { list.wait(); });
  expect_cycle([&] { system.wait_all(); });
  expect_cycle([&] { system.parallel_for(0, 8, [&](int) { list.wait(); }); });
  later.add([&] { ++runs; });
  expect_cycle([&] { system.run(later, {.after = {&list}}); });
  EXPECT_FALSE(later.submitted());
  expect_cycle([&] {
    system.submit(later, {.after = {&list}});
    later.wait();
  });
  later.wait();
  EXPECT_EQ(runs, 1);
}

TEST(JobSystem, ListThatGrowsLongWakesTheWorkersAfterAll) {
  JobSystem system(1, {.idle_spins = 0, .batch = 1, .wake_cost = 2ms});
  JobList list;
  const std::thread::id owner = std::this_thread::get_id();
  std::atomic<int> by_worker{0};
  for (const auto length : {0ms, 0ms, 5ms}) {
    by_worker = 0;
    for (int i = 0; i < 200; ++i) {
      list.add([&, length] {
        by_worker += std::this_thread::get_id() != owner;
        if (by_worker == 0) std::this_thread::sleep_for(length);
      });
    }
    std::this_thread::sleep_for(10ms);
    system.run(list);
  }
  EXPECT_GT(by_worker, 0);
}

TEST(ParallelFor, CoversEachIndexOnceInPiecesOfAtLeastTheGrain) {
  std::mt19937 random(3);
  JobSystem system(10);
  for (int round = 0; round < 300; ++round) {
    std::vector<int> runs(random() % 700);
    const int first = static_cast<int>(random() % 200) - 100, last = first + static_cast<int>(runs.size());
    const std::size_t grain = random() % 20;
    const auto body = [&](int begin, int end) {
      const bool is_whole = end == last || static_cast<std::size_t>(end - begin) >= grain;
      for (int i = begin; i < end; ++i) runs[i - first] += is_whole ? 1 : 100;
    };
    system.parallel_for(first, last, body, {.parallelism = static_cast<unsigned>(random() % 12), .grain = grain});
    ASSERT_EQ(runs, std::vector<int>(runs.size(), 1));
  }
}

TEST(ParallelFor, HandlesTheEndsOfEachIndexType) {
  JobSystem system(2);
  std::atomic<std::uint64_t> count{0};
  const auto measure = [&](auto begin, auto end) { count += std::uint64_t(end) - std::uint64_t(begin); };
  system.parallel_for(5, 5, measure);
  system.parallel_for(std::size_t{5}, -1, measure);
  EXPECT_EQ(count, 0U);
  system.parallel_for(std::int8_t{-128}, std::int8_t{127}, [&](std::int8_t) { ++count; });
  EXPECT_EQ(count.exchange(0), 255U);
  system.parallel_for(INT_MIN, INT_MAX, measure);
  EXPECT_EQ(count.exchange(0), UINT_MAX);
  system.parallel_for(0, SIZE_MAX, measure, {.grain = SIZE_MAX / 3 * 2});
  EXPECT_EQ(count, SIZE_MAX);
  EXPECT_THROW(system.parallel_for(-1, std::size_t{4}, measure), std::invalid_argument);
}

TEST(ParallelFor, ExceptionEndsTheLoopEarly) {
  JobSystem system(2);
  std::atomic<int> calls{0};
  EXPECT_THROW(system.parallel_for(0, 1'000'000, [&](int) { throw ++calls; }), int);
  EXPECT_LE(calls, 3);
}

}  // namespace
}  // namespace ordo
