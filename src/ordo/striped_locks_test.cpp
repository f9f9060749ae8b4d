// The fetch lock, alone and as the stripes of a pool.
#include <ordo/striped_locks.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>

#include <gtest/gtest.h>

namespace ordo {
namespace {

TEST(FetchLock, FailedAttemptsLeaveNoTrace) {
  FetchLock lock;
  ASSERT_TRUE(lock.try_lock());
  for (int attempt = 0; attempt < 300; ++attempt) ASSERT_FALSE(lock.try_lock());
  lock.unlock();
  EXPECT_TRUE(lock.try_lock());
}

template <class Lock>
void expect_exclusion() {
  StripedLocks<Lock> locks(3);
  int pixels[4][4] = {};
  const auto paint = [&] {
    for (unsigned i = 0; i < 16'000; ++i) {
      const std::lock_guard lock(locks.lock_for(i % 4, i / 4 % 4));
      ++pixels[i / 4 % 4][i % 4];
    }
  };
  {
    const std::jthread first(paint), second(paint), third(paint);
  }
  for (const auto& row : pixels) EXPECT_EQ(std::count(row, row + 4, 3000), 4);
}

TEST(StripedLocks, ExcludeWithFetchLocks) { expect_exclusion<FetchLock>(); }
TEST(StripedLocks, ExcludeWithMutexes) { expect_exclusion<std::mutex>(); }

TEST(StripedLocks, SpreadKeysOfAnyStride) {
  StripedLocks locks;
  ASSERT_EQ(locks.size(), 2047U);
  for (const std::uint64_t stride : {1ULL, 800ULL, 2047ULL, 4096ULL, 46368ULL, 1ULL << 32}) {
    std::map<FetchLock*, int> uses;
    for (std::uint64_t i = 0; i < 20'470; ++i) ++uses[&locks.lock_for(i * stride)];
    EXPECT_GT(uses.size(), 2000U) << stride;
    for (const auto& [lock, count] : uses) ASSERT_LT(count, 40) << stride;
  }
}

TEST(StripedLocks, RefuseAnEmptyPool) { EXPECT_THROW(StripedLocks<>(0), std::invalid_argument); }

}  // namespace
}  // namespace ordo
