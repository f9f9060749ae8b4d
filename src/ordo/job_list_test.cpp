// One job list: what it holds, its sync points, errors, misuse and statistics.
#include <ordo/job_list.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <thread>

#include <gtest/gtest.h>

#include <ordo/job_system.h>
#include <ordo/signal.h>

namespace ordo {
namespace {

using namespace std::chrono_literals;

int plain_calls = 0;
void plain_function() { ++plain_calls; }

TEST(JobList, TakesAnyCallableAndDestroysItAfterTheWait) {
  struct alignas(128) Aligned {
    bool* aligned;
    void operator()() const { *aligned = reinterpret_cast<std::uintptr_t>(this) % 128 == 0; }
  };
  JobSystem system(2);
  JobList list;
  const auto shared = std::make_shared<int>(0);
  bool aligned = false;
  int moved = 0, large = 0, wrapped = 0;
  plain_calls = 0;
  list.add(plain_function);
  list.add([shared] { return ++*shared; });
  list.add([&moved, own = std::make_unique<int>(2)]() mutable { moved = *std::exchange(own, nullptr); });
  list.add([&large, data = std::array<int, 5000>{3}] { large = data[0]; });
  list.add(std::function<void()>([&] { wrapped = 4; }));
  list.add(Aligned{&aligned});
  EXPECT_EQ(list.size(), 6U);
  system.run(list);
  EXPECT_EQ((std::array{plain_calls, *shared, moved, large, wrapped}), (std::array{1, 1, 2, 3, 4}));
  EXPECT_TRUE(aligned);
  EXPECT_TRUE(list.empty());
  EXPECT_EQ(shared.use_count(), 1);
}

TEST(JobList, AddThatThrowsAddsNothing) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable&) { throw 1; }
    void operator()() const {}
  };
  JobSystem system(1);
  JobList list(JobList::Statistics::on);
  EXPECT_THROW(list.add("lost", Uncopyable()), int);
  list.add([] {});
  system.run(list);
  ASSERT_EQ(list.statistics().jobs.size(), 1U);
  EXPECT_EQ(list.statistics().jobs[0].name, "");
}

TEST(JobList, RandomListsRunEachJobOnceAndKeepTheirSyncPoints) {
  std::mt19937 random(1);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  JobList list;
  for (int system_number = 0; system_number < 30; ++system_number) {
    JobSystem system(below(12), {.idle_spins = below(100), .batch = below(4), .lane_batches = below(5)});
    for (int round = 0; round < 10; ++round) {
      std::vector<int> runs(below(300));
      const unsigned rarity = 4 + below(200);
      std::optional<std::size_t> signalled;
      std::size_t needed = 0;
      for (std::size_t job = 0; job < runs.size(); ++job) {
        if (below(rarity) == 0) list.signal(), signalled = job;
        if (below(rarity) == 0) list.synchronize(), needed = std::exchange(signalled, std::nullopt).value_or(job);
        list.add([first = runs.data(), job, needed] {
          first[job] += std::all_of(first, first + needed, [](int count) { return count == 1; }) ? 1 : 100;
          if (job % 32 == 0) std::this_thread::yield();
        });
      }
      system.submit(list, {.parallelism = below(2) ? all_threads : below(4)});
      if (below(2)) list.wait();
      while (!list.poll()) std::this_thread::yield();
      ASSERT_EQ(runs, std::vector<int>(runs.size(), 1));
    }
  }
}

TEST(JobList, JobsBetweenSignalAndSynchronizeOverlapBothSides) {
  JobSystem system(2);
  JobList list;
  Signal middle_started, last_ran;
  bool overlaps_first = false, overlaps_last = false;
  list.add([&] { overlaps_first = middle_started.wait_for(30s); });
  list.signal();
  list.add([&] {
    middle_started.raise();
    overlaps_last = last_ran.wait_for(30s);
  });
  list.synchronize();
  list.add([&] { last_ran.raise(); });
  system.run(list);
  EXPECT_TRUE(overlaps_first);
  EXPECT_TRUE(overlaps_last);
}

TEST(JobList, PollNeverBlocksEvenAfterALoneSignal) {
  JobSystem system(1);
  JobList list;
  Signal go;
  list.add([&] { go.wait(); });
  list.signal();
  system.submit(list);
  EXPECT_FALSE(list.poll());
  EXPECT_TRUE(list.submitted());
  go.raise();
  while (!list.poll()) std::this_thread::yield();
  EXPECT_FALSE(list.submitted());
}

TEST(JobList, FirstExceptionReachesTheWaiterAndNoJobIsLost) {
  JobSystem system(2);
  JobList list;
  int runs = 0;
  for (const unsigned parallelism : {0U, all_threads}) {
    list.add([] { throw 1; });
    list.barrier();
    list.add([] { throw 'b'; });
    list.add([&] { ++runs; });
    system.submit(list, {.parallelism = parallelism});
    EXPECT_THROW(list.wait(), int);
    list.add([&] { ++runs; });
    EXPECT_NO_THROW(system.run(list));
  }
  EXPECT_EQ(runs, 4);
}

TEST(JobList, CancelSkipsTheRestOfOneRunOnly) {
  JobSystem system(2);
  JobList list(JobList::Statistics::on);
  int runs = 0;
  list.add([&] { list.cancel(); });
  list.barrier();
  list.add([&] { runs += 100; });
  system.run(list);
  EXPECT_FALSE(list.statistics().jobs[1].ran);
  list.add([&] { ++runs; });
  system.run(list);
  EXPECT_EQ(runs, 1);
}

TEST(JobList, SubmittedListRefusesChanges) {
  JobSystem system(1);
  JobList list;
  int runs = 0;
  list.add([&] { ++runs; });
  system.submit(list);
  EXPECT_THROW(list.add([] {}), std::logic_error);
  EXPECT_THROW(list.signal(), std::logic_error);
  EXPECT_THROW(list.synchronize(), std::logic_error);
  EXPECT_THROW(list.clear(), std::logic_error);
  EXPECT_THROW(system.submit(list), std::logic_error);
  EXPECT_THROW(system.run(list), std::logic_error);
  list.wait();
  list.wait();
  EXPECT_EQ(runs, 1);
  static_assert(!std::is_move_constructible_v<JobList>);
}

TEST(JobList, DestroyingARunningListOrItsSystemFinishesIt) {
  int runs = 0;
  const auto slow = [&] {
    std::this_thread::sleep_for(2ms);
    throw ++runs;
  };
  JobList survivor;
  {
    JobSystem system(1);
    {
      JobList list;
      list.add(slow);
      system.submit(list);
    }
    EXPECT_EQ(runs, 1);
    survivor.add(slow);
    system.submit(survivor);
  }
  EXPECT_EQ(runs, 2);
  EXPECT_THROW(survivor.wait(), int);
}

TEST(JobList, StatisticsNameAndTimeEachJob) {
  JobSystem system(1);
  JobList list(JobList::Statistics::on);
  list.add([] {});
  list.add(std::string("slow"), [] { std::this_thread::sleep_for(5ms); });
  system.run(list, {.parallelism = 0});
  list.add("next frame", [] {});

  const JobStatistics& run = list.statistics();
  ASSERT_EQ(run.jobs.size(), 2U);
  EXPECT_LE(run.submitted, run.started);
  EXPECT_EQ(run.started, run.jobs[0].started);
  EXPECT_EQ(run.finished, run.jobs[1].finished);
  EXPECT_GE(run.jobs[1].duration(), 5ms);
  EXPECT_GE(run.waited, run.finished - run.started);
  ASSERT_EQ(run.threads.size(), 2U);
  EXPECT_EQ(run.threads[0].wasted, run.finished - run.started);
  EXPECT_EQ(run.threads[1].working, run.jobs[0].duration() + run.jobs[1].duration());
  EXPECT_EQ(run.overlong(run.jobs[1].duration() - 1ns).back().name, "slow");
  EXPECT_TRUE(run.overlong(run.waited).empty());
  EXPECT_THROW(JobList().statistics(), std::logic_error);
}

}  // namespace
}  // namespace ordo
