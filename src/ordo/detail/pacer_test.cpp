#include <gtest/gtest.h>

#include <utility>

#include <ordo/detail/pacer.h>

namespace ordo::detail {
namespace {

using namespace std::chrono_literals;

class Pacing : public testing::Test {
 protected:
  // How many of `runs` start alone, if they take these times.
  int runs_alone(int runs, Clock::duration shared, Clock::duration alone) {
    int count = 0;
    const auto run = [&](Pace pace) {
      now += pace == Pace::alone ? alone : shared;
      count += pace == Pace::alone;
      if (pace == Pace::alone) busy = alone;
    };
    for (; runs > 0; --runs) {
      pacer.pace(tuning, jobs, run, [&] { return now; });
      if (busy != 0s) pacer.note_busy(tuning, std::exchange(busy, 0s), jobs);
    }
    return count;
  }

  static constexpr int period = 16 * 64;
  Tuning tuning;
  Pacer pacer;
  std::size_t jobs = 16;
  Clock::time_point now;
  Clock::duration busy{};
};

TEST_F(Pacing, KeepsToTheFasterWayAndTriesAgain) {
  EXPECT_EQ(runs_alone(period, 2us, 3us), 8);
  EXPECT_EQ(runs_alone(period, 4us, 3us), period - 64);
  EXPECT_EQ(runs_alone(period, 2us, 3us), 8);
}

TEST_F(Pacing, ALongListNeverStartsAlone) { EXPECT_EQ(runs_alone(2 * period, 40us, 1us), 0); }

TEST_F(Pacing, OneOverrunEndsIt) {
  EXPECT_EQ(runs_alone(100, 4us, 3us), 100 - 64);
  EXPECT_EQ(runs_alone(period - 100, 1ms, 2ms), 1);
}

TEST_F(Pacing, SoDoManyMoreJobs) {
  EXPECT_EQ(runs_alone(100, 4us, 3us), 100 - 64);
  jobs *= 10;
  EXPECT_EQ(runs_alone(100, 4us, 3us), 0);
}

TEST_F(Pacing, CanBeTurnedOff) {
  tuning.trial_runs = 0;
  EXPECT_EQ(runs_alone(period, 4us, 3us), 0);
  tuning = {.wake_cost{}};
  EXPECT_EQ(runs_alone(period, 4us, 3us), 0);
}

}  // namespace
}  // namespace ordo::detail
