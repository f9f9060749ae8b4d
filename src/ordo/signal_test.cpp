// The signal's two kinds of reset, and its timeouts.
#include <ordo/signal.h>

#include <thread>

#include <gtest/gtest.h>

namespace ordo {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

TEST(Signal, AutomaticResetLetsOneWaitThrough) {
  Signal signal;
  EXPECT_FALSE(signal.try_wait());
  signal.raise();
  signal.raise();
  EXPECT_TRUE(signal.try_wait());
  EXPECT_FALSE(signal.try_wait());
}

TEST(Signal, ManualResetStaysRaisedUntilCleared) {
  Signal signal(Signal::Reset::manual);
  signal.raise();
  signal.wait();
  EXPECT_TRUE(signal.wait_for(1ms));
  signal.clear();
  EXPECT_FALSE(signal.try_wait());
}

TEST(Signal, ManualRaiseReleasesAWaiterEvenIfClearedAtOnce) {
  Signal signal(Signal::Reset::manual), released;
  const std::jthread waiter([&] {
    signal.wait();
    released.raise();
  });
  do {
    signal.raise();
    signal.clear();
  } while (!released.wait_for(1ms));
  EXPECT_FALSE(signal.try_wait());
}

TEST(Signal, TimesOutNoSoonerThanAsked) {
  Signal signal;
  const Clock::time_point start = Clock::now();
  EXPECT_FALSE(signal.wait_for(2.5ms));
  EXPECT_GE(Clock::now() - start, 2.5ms);
  EXPECT_FALSE(signal.wait_until(start + 5ms));
  EXPECT_GE(Clock::now() - start, 5ms);
  EXPECT_FALSE(signal.wait_for(std::chrono::hours::min()));
  EXPECT_FALSE(signal.wait_until(Clock::time_point::min()));
}

TEST(Signal, EndlessTimeoutsDoNotOverflow) {
  Signal signal, taken;
  int payload = 0;
  const std::jthread raiser([&] {
    for (int round = 0; round < 2; ++round) {
      std::this_thread::sleep_for(2ms);
      ++payload;
      signal.raise();
      taken.wait();
    }
  });
  EXPECT_TRUE(signal.wait_for(std::chrono::hours::max()));
  EXPECT_EQ(payload, 1);
  taken.raise();
  EXPECT_TRUE(signal.wait_until(std::chrono::sys_seconds::max()));
  EXPECT_EQ(payload, 2);
  taken.raise();
}

}  // namespace
}  // namespace ordo
