// Runs each scenario, and checks that the harness reports what goes wrong in one.
#include <gtest/gtest.h>

#include <cstdio>
#include <stdexcept>
#include <thread>

#include "scenarios.h"

namespace ordo::stress {
namespace {

void run(void (*scenario)(Random&)) {
  const Settings settings = Settings::from_environment();
  const std::string test = std::string("Stress.") + testing::UnitTest::GetInstance()->current_test_info()->name();
  const std::size_t rounds = run_rounds(test, settings, scenario);
  std::printf("%s: %zu rounds from seed %s\n", test.c_str(), rounds, std::to_string(settings.first_seed).c_str());
}

// A scenario states its claims with require(), which works on any thread and ends the process.
TEST(Stress, Schedules) { run(schedules); }
TEST(Stress, JobLists) { run(job_lists); }
TEST(Stress, ThreadPool) { run(thread_pool); }
TEST(Stress, FetchLock) { run(fetch_lock); }
TEST(Stress, Signals) { run(signals); }
TEST(Stress, TripleBuffer) { run(triple_buffer); }
TEST(Stress, LiveView) { run(live_view); }

void third_round_does(void (*misdeed)(), std::chrono::milliseconds hang_limit = Settings().hang_limit) {
  run_rounds("Some.Test", {.first_seed = 40, .hang_limit = hang_limit}, [misdeed, round = 0](Random&) mutable {
    if (++round == 3) misdeed();
  });
}

[[gnu::noinline]] void sleep_for_ever() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

class HarnessDeathTest : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(HarnessDeathTest, EveryFailureNamesItsSeed) {
  EXPECT_DEATH(third_round_does([] { require(false, "all is well"); }), "not true: all is well.*ORDO_STRESS_SEED=42 ");
  EXPECT_DEATH(third_round_does([] { throw std::runtime_error("thrown"); }), "thrown.*ORDO_STRESS_SEED=42 ");
  EXPECT_DEATH(third_round_does(std::abort), "ORDO_STRESS_SEED=42 --gtest_filter=Some.Test");
}

TEST_F(HarnessDeathTest, AHangPrintsEachThreadsStack) {
  EXPECT_DEATH(third_round_does([] { std::thread(sleep_for_ever).join(); }, std::chrono::seconds(1)),
               "sleep_for_ever.*thread::join.*run_rounds.*the round hangs.*ORDO_STRESS_SEED=42 ");
}

TEST(Harness, ASeedFixesARoundsChoices) {
  std::vector<int> draws;
  const auto draw = [&](Random& random) { draws.push_back(random.between(0, 1 << 30)); };
  EXPECT_EQ(run_rounds("", {.first_seed = 7, .least_rounds = 2}, draw), 2U);
  run_rounds("", {.first_seed = 8, .least_rounds = 1}, draw);
  EXPECT_NE(draws.at(0), draws.at(1));
  EXPECT_EQ(draws.at(1), draws.at(2));
}

}  // namespace
}  // namespace ordo::stress
