// The thread pool: order, waiting, errors and stopping.
#include <ordo/thread_pool.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <memory>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace ordo {
namespace {

TEST(ThreadPool, RunsTasksInOrderOnItsOwnThread) {
  ThreadPool pool(1);
  EXPECT_EQ(pool.thread_count(), 1U);
  std::vector<int> order;
  for (int i = 0; i < 1000; ++i) {
    pool.enqueue([&order, i, caller = std::this_thread::get_id()] {
      if (std::this_thread::get_id() != caller) order.push_back(i);
    });
  }
  pool.wait_all();
  EXPECT_EQ(order.size(), 1000U);
  EXPECT_TRUE(std::is_sorted(order.begin(), order.end()));
}

TEST(ThreadPool, GivesEachOfItsThreadsATaskAtOnce) {
  ThreadPool pool(4);
  for (int round = 0; round < 20; ++round) {
    std::latch everyone(4);
    for (int i = 0; i < 4; ++i) pool.enqueue([&] { everyone.arrive_and_wait(); });
    pool.wait_all();
    ASSERT_TRUE(everyone.try_wait());
  }
}

TEST(ThreadPool, EachThreadsWaitCoversItsOwnTasksAndTheirs) {
  ThreadPool pool(2);
  const auto use = [&] {
    for (int round = 1, done = 0; round <= 200; ++round) {
      pool.enqueue([&] { pool.enqueue([&] { ++done; }); });
      pool.wait_all();
      ASSERT_EQ(done, round);
    }
  };
  const std::jthread first(use), second(use), third(use);
}

TEST(ThreadPool, DestructorFinishesTheQueueAndDestroysTheTasks) {
  const auto runs = std::make_shared<std::atomic<int>>(0);
  {
    ThreadPool pool(2);
    for (int i = 0; i < 500; ++i) pool.enqueue([runs, step = std::make_unique<int>(1)] { *runs += *step; });
  }
  EXPECT_EQ(*runs, 500);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST(ThreadPool, FirstExceptionReachesTheWaiterOnce) {
  ThreadPool pool(1);
  bool ran = false;
  pool.enqueue([] { throw 1; });
  pool.enqueue([] { throw 'b'; });
  pool.enqueue([&] { ran = true; });
  EXPECT_THROW(pool.wait_all(), int);
  EXPECT_TRUE(ran);
  EXPECT_NO_THROW(pool.wait_all());
}

TEST(ThreadPool, RefusesTasksOnceStopped) {
  ThreadPool pool(2);
  const auto runs = std::make_shared<int>(0);
  pool.enqueue([runs] { ++*runs; });
  pool.stop();
  EXPECT_THROW(pool.enqueue([runs] { ++*runs; }), std::runtime_error);
  pool.stop();
  EXPECT_EQ(*runs, 1);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST(ThreadPool, RefusesWaitsThatCouldNeverEnd) {
  EXPECT_THROW(ThreadPool(0), std::invalid_argument);
  ThreadPool pool(2);
  pool.enqueue([&] { pool.stop(); });
  EXPECT_THROW(pool.wait_all(), std::logic_error);
  pool.enqueue([&] { pool.wait_all(); });
  EXPECT_THROW(pool.wait_all(), std::logic_error);
}

}  // namespace
}  // namespace ordo
