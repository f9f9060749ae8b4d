// N threads add to a counter: one body, as a GoogleTest test or, with -DAS_MAIN, as a plain program.
#include <array>
#include <atomic>
#include <thread>

constexpr int count = N;
#undef N  // GoogleTest's templates use the name.

#ifdef AS_MAIN
#include <cassert>
#define EXPECT_EQ(a, b) assert((a) == (b))
#define TEST(suite, name) int main()
#else
#include <gtest/gtest.h>
#endif

TEST(Counter, AddsUp) {
  std::atomic<int> total{0};
  std::array<std::thread, count> threads;
  for (int i = 0; i < count; ++i) threads[i] = std::thread([&total, i] { total.fetch_add(i + 1); });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(total.load(), count * (count + 1) / 2);
}
