// `ordo stress` as a user meets it. The programs are the tests of one file, which is compiled once.
#include "cli/command_test.h"

namespace ordo::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* programs = R"(#include <gtest/gtest.h>
#include <unistd.h>
#include <atomic>
#include <condition_variable>
#include <future>
#include <list>
#include <shared_mutex>
#include <thread>
#if __has_feature(thread_sanitizer) || defined(__SANITIZE_THREAD__) || !__has_feature(cxx_rtti)
#error not compiled as it ships
#endif
using enum std::memory_order;
using std::atomic_thread_fence;
std::atomic<int> x, y;
int plain;
int* volatile kept;
void both(std::function<void()> a, std::function<void()> b) { std::jthread first(a), second(b); }

void hand_over(std::memory_order before, std::memory_order store, std::memory_order load, std::memory_order after) {
  both([=] { plain = 1; atomic_thread_fence(before); x.store(1, store); },
       [=] { while (!x.load(load)) {} atomic_thread_fence(after); plain = 2; });
}
void cross(std::memory_order order, std::memory_order fence) {
  int a = 0, b = 0;
  both([&] { x.store(1, order); a = y.load(order); },
       [&] { y.store(1, relaxed); atomic_thread_fence(fence); b = x.load(relaxed); });
  EXPECT_NE(a + b, 0);
}
void wait_for_flag(bool rechecks) {
  std::mutex mutex;
  std::condition_variable changed;
  both([&] { std::unique_lock lock(mutex); while (!plain) { changed.wait(lock); if (!rechecks) break; } EXPECT_TRUE(plain); },
       [&] { std::scoped_lock lock(mutex); plain = 1; changed.notify_one(); });
}

TEST(Sound, TwoFences) { hand_over(release, relaxed, relaxed, acquire); }
TEST(Sound, ReleaseFence) { hand_over(release, relaxed, acquire, relaxed); }
TEST(Sound, AcquireFence) { hand_over(relaxed, release, relaxed, acquire); }
TEST(Sound, SeqCst) { cross(seq_cst, seq_cst); }
TEST(Sound, Wait) { wait_for_flag(true); }
TEST(Sound, StrongExchange) { int seen = 0; EXPECT_TRUE(x.compare_exchange_strong(seen, 1)); }
TEST(Sound, StillReachable) { kept = new int[4] + 1; }
TEST(Sound, Pipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  both([&] { x.store(1, relaxed); EXPECT_EQ(write(ends[1], "", 1), 1); },
       [&] { char byte; EXPECT_EQ(read(ends[0], &byte, 1), 1); EXPECT_EQ(x.load(relaxed), 1); });
}
TEST(Sound, SharedException) {
  auto promise = std::make_unique<std::promise<int>>();
  auto future = promise->get_future();
  both([&] { promise->set_exception(std::make_exception_ptr(7)); promise.reset(); },
       [&] { try { future.get(); } catch (const int& thrown) { EXPECT_EQ(thrown, 7); } });
}
TEST(Sound, TimedLock) {
  std::shared_timed_mutex mutex;
  const auto add = [&] { if (std::unique_lock lock(mutex, std::chrono::seconds(60)); lock) ++plain; };
  both(add, add);
  EXPECT_EQ(plain, 2);
}

TEST(Faulty, NoAcquireFence) { hand_over(release, relaxed, relaxed, relaxed); }
TEST(Faulty, LateWrite) {
  both([] { atomic_thread_fence(release); plain = 1; x.store(1, relaxed); }, [] { while (!x.load(acquire)) {} plain = 2; });
}
TEST(Faulty, List) { std::list items{1, 2}; both([&] { items.reverse(); }, [&] { items.reverse(); }); }
TEST(Faulty, StaleLoad) {
  both([] { x.store(1, relaxed); y.store(1, relaxed); }, [] { while (!y.load(acquire)) {} EXPECT_EQ(x.load(relaxed), 1); });
}
TEST(Faulty, WeakExchange) { both([] {}, [] { int seen = 0; EXPECT_TRUE(x.compare_exchange_weak(seen, 1)); }); }
TEST(Faulty, SpuriousWake) { wait_for_flag(false); }
TEST(Faulty, UseAfterFree) { kept = new int; delete kept; *kept = 1; }
TEST(Faulty, DoubleFree) { kept = new int; delete kept; delete kept; }
TEST(Faulty, Leak) { both([] {}, [] { kept = new int; kept = nullptr; }); }
TEST(Faulty, Null) { *kept = 1; }
TEST(Faulty, Exit) { std::exit(3); }
TEST(Faulty, Deadlock) { both([] {}, [] { x.wait(0); }); }
TEST(Spins, ForEver) { while (!x.load()) {} }
)";

class Stress : public CommandTest {};

TEST_F(Stress, TellsSoundProgramsFromFaultyOnes) {
  write("t.cpp", programs);
  EXPECT_THAT(run("ordo stress t.cpp --filter 'Sound.*' --rounds 60"),
              HasSubstr("passed: 10 models (10 passed)\nexit 0"));

  const std::string report = run("ordo stress t.cpp --filter 'Faulty.*' --rounds 5000");
  const std::pair<const char*, const char*> kinds[]{{"NoAcquireFence", "data-race"},
                                                    {"LateWrite", "data-race"},
                                                    {"List", "data-race"},
                                                    {"StaleLoad", "assertion"},
                                                    {"WeakExchange", "assertion"},
                                                    {"SpuriousWake", "assertion"},
                                                    {"UseAfterFree", "use-after-free"},
                                                    {"DoubleFree", "double-free"},
                                                    {"Leak", "leak"},
                                                    {"Null", "crash"},
                                                    {"Exit", "crash"},
                                                    {"Deadlock", "deadlock"}};
  for (const auto& [name, kind] : kinds)
    EXPECT_THAT(report, HasSubstr(fmt::format("Faulty.{}: failed: {} ", name, kind)));
  EXPECT_THAT(report, AllOf(HasSubstr("error: data race on `plain`"), HasSubstr("t.cpp:77:45: error: deadlock"),
                            HasSubstr("  Value of: x.compare_exchange_weak(seen, 1)\n")));

  EXPECT_THAT(run("ordo stress t.cpp --filter '*Leak' --allow-leaks --rounds 5"), HasSubstr("exit 0"));
  EXPECT_THAT(run("ordo stress t.cpp --filter 'Spins.*' --watchdog 0.3"),
              testing::ContainsRegex("t.cpp:78:[0-9]+: error: livelock"));
  // Whether this exchange fails depends on the seed alone.
  const std::string token = token_of("ordo stress t.cpp --filter '*Weak*'");
  EXPECT_THAT(run("ordo stress t.cpp --rounds 1 --replay " + token),
              HasSubstr("WeakExchange: failed: assertion (replay)"));
}

TEST_F(Stress, TakesC) {
  write("weak.c", R"(#include <assert.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
  atomic_int x = 0;
  int seen = 0;
  puts("begun");
  assert(EXCHANGE(&x, &seen, 1));
  sleep(SECONDS);
})");
  const std::string strong = " -- -DEXCHANGE=atomic_compare_exchange_strong";
  EXPECT_THAT(run("ordo stress weak.c --rounds 500 -- -DEXCHANGE=atomic_compare_exchange_weak -DSECONDS=0 -DNDEBUG"),
              AllOf(HasSubstr("weak.c:9:3: error: assertion `"), HasSubstr("output:\n  begun\n"), HasSubstr("exit 1")));
  EXPECT_THAT(run("ordo stress weak.c --jobs 1 --outputs" + strong + " -DSECONDS=0"),
              AllOf(HasSubstr("no failure in 20 rounds"), HasSubstr("1 distinct output:\n  - begun\n")));
  EXPECT_THAT(run("ordo stress weak.c --timeout 1.5" + strong + " -DSECONDS=1000"), HasSubstr("exit 3"));
}

}  // namespace
}  // namespace ordo::cli
