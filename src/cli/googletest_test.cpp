// GoogleTest files under `ordo check` and `ordo audit`. Each file is slow to compile, so there are few.
#include <sstream>

#include "cli/command_test.h"

namespace ordo::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* every_kind = R"(#include <gmock/gmock.h>
#include <atomic>
#include <thread>
using namespace testing;
using enum std::memory_order;
namespace {
void publish(std::memory_order order) {
  std::atomic<int> data{0}, ready{0};
  std::thread reader([&] {
    SCOPED_TRACE("reader");
    if (ready.load(acquire)) EXPECT_EQ(data.load(relaxed), 1) << "stale";
  });
  data.store(1, relaxed);
  ready.store(1, order);
  reader.join();
}
TEST(Plain, DISABLED_Off) { FAIL(); }
TEST(Plain, Skips) { GTEST_SKIP(); }
TEST(Plain, Dies) { EXPECT_DEATH(abort(), ""); }
TEST(Plain, Holds) {
  EXPECT_NEAR(1.0, 1.1, 0.2);
  EXPECT_THROW(throw 1, int);
  ASSERT_NO_FATAL_FAILURE(SUCCEED());
  EXPECT_THAT(std::string("abc"), AllOf("abc", MatchesRegex("a.c")));
  EXPECT_STREQ(UnitTest::GetInstance()->current_test_info()->name(), "Holds");
}
TEST(Plain, Mismatch) { EXPECT_THAT((std::vector{1, 2}), ElementsAre(1, Gt(5))); }
TEST(Plain, Races) {
  char text[] = "a";
  std::thread writer([&] { EXPECT_TRUE(true); text[0] = 'a'; });
  EXPECT_STREQ(text, "a");
  writer.join();
}
TEST(Plain, RacesInPrint) {
  std::string text = "a";
  std::jthread writer([&] { text[0] = 'a'; });
  PrintToString(text);
}
TEST(Plain, KeepsARegex) {
  const Matcher<std::string> digit = MatchesRegex("[0-9]");
  std::atomic<int> count{0};
  std::jthread other([&] { for (int i = 0; i < 4; ++i) ++count; });
  for (int i = 0; i < 4; ++i) EXPECT_THAT(std::to_string(++count), digit);
}
struct Fixture : Test {
  static void SetUpTestSuite() { stage += 1; }
  void SetUp() override { stage *= 2; }
  void TearDown() override { ASSERT_EQ(stage, 3); }
  static inline int stage = 0;
};
TEST_F(Fixture, Counts) { ++stage; }
TEST_F(Fixture, Forgets) {}
struct Orders : TestWithParam<std::memory_order> {};
TEST_P(Orders, Publish) { publish(GetParam()); }
INSTANTIATE_TEST_SUITE_P(Strong, Orders, Values(release, seq_cst));
INSTANTIATE_TEST_SUITE_P(, Orders, Values(relaxed), [](const auto&) { return "relaxed"; });
struct Pairs : TestWithParam<std::tuple<int, bool>> {};
TEST_P(Pairs, Differ) { EXPECT_NE(GetParam(), std::tuple(1, true)); }
INSTANTIATE_TEST_SUITE_P(All, Pairs, Combine(Range(1, 2), Bool()));
struct Texts : TestWithParam<std::string> {};
TEST_P(Texts, AreShort) { EXPECT_LT(GetParam().size(), 3); }
INSTANTIATE_TEST_SUITE_P(Some, Texts, Values("a", std::string("long")));
struct Unused : TestWithParam<int> {};
TEST_P(Unused, Never) {}
template <class> struct Typed : Test {};
using Integers = Types<char, long>;
TYPED_TEST_SUITE(Typed, Integers);
TYPED_TEST(Typed, Small) { EXPECT_EQ(sizeof(TypeParam), 1); }
template <class> struct Pattern : Test {};
TYPED_TEST_SUITE_P(Pattern);
TYPED_TEST_P(Pattern, Any) {}
TYPED_TEST_P(Pattern, Large) { EXPECT_EQ(sizeof(TypeParam), 8); }
REGISTER_TYPED_TEST_SUITE_P(Pattern, Any, Large);
INSTANTIATE_TYPED_TEST_SUITE_P(My, Pattern, Integers);
struct Sink { MOCK_METHOD(void, put, ()); };
TEST(Mock, Called) { Sink sink; EXPECT_CALL(sink, put()); std::thread([&] { sink.put(); }).join(); }
TEST(Mock, Uncalled) { Sink sink; EXPECT_CALL(sink, put()); }
})";

constexpr const char* with_main = R"(#include <gtest/gtest.h>
#include <atomic>
#include <thread>
int prepared, payload;
std::atomic<bool> ready;
struct Prepares : testing::Environment { void SetUp() override { prepared = 1; } };
struct Added : testing::Test { void TestBody() override { EXPECT_EQ(prepared, 1); } };
TEST(Flag, Alone) { ready.store(true); }
TEST(Flag, Publishes) {
  std::thread reader([] { if (ready.load()) EXPECT_EQ(payload, prepared); });
  payload = 1;
  ready.store(true);
  reader.join();
}
int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  testing::AddGlobalTestEnvironment(new Prepares);
  testing::RegisterTest("Late", "Added", nullptr, nullptr, __FILE__, __LINE__, [] { return new Added; });
  return count == 1 ? RUN_ALL_TESTS() : 1;
})";

// Each model's name after its file, then its verdict, with the kind or the number of executions.
std::vector<std::string> verdicts(const std::string& report) {
  std::vector<std::string> found;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(".cpp: ") != std::string::npos)
      found.push_back(after(line.substr(0, line.find(" under ")), ".cpp: "));
  }
  return found;
}

class GoogleTest : public CommandTest {};

TEST_F(GoogleTest, EachTestIsAModel) {
  write("t.cpp", every_kind);
  const std::string report = run("ordo check t.cpp");
  EXPECT_THAT(verdicts(report), testing::UnorderedElementsAreArray({
                                    "Plain.Skips: passed: no failure in 1 execution",
                                    "Plain.Dies: error",
                                    "Plain.Holds: verified: 1 execution",
                                    "Plain.Mismatch: failed: assertion",
                                    "Plain.Races: failed: data-race",
                                    "Plain.RacesInPrint: failed: data-race",
                                    "Plain.KeepsARegex: verified: 70 executions",
                                    "Fixture.Counts: verified: 1 execution",
                                    "Fixture.Forgets: failed: assertion",
                                    "Strong/Orders.Publish/0: verified: 2 executions",
                                    "Strong/Orders.Publish/1: verified: 2 executions",
                                    "Orders.Publish/relaxed: failed: assertion",
                                    "All/Pairs.Differ/0: verified: 1 execution",
                                    "All/Pairs.Differ/1: failed: assertion",
                                    "Some/Texts.AreShort/0: verified: 1 execution",
                                    "Some/Texts.AreShort/1: failed: assertion",
                                    "Unused.Never: failed: assertion",
                                    "Typed/0.Small: verified: 1 execution",
                                    "Typed/1.Small: failed: assertion",
                                    "My/Pattern/0.Any: verified: 1 execution",
                                    "My/Pattern/1.Any: verified: 1 execution",
                                    "My/Pattern/0.Large: failed: assertion",
                                    "My/Pattern/1.Large: verified: 1 execution",
                                    "Mock.Called: verified: 1 execution",
                                    "Mock.Uncalled: failed: assertion",
                                }));
  EXPECT_THAT(report,
              AllOf(HasSubstr("t.cpp:11:30: error: GoogleTest assertion failed"),
                    HasSubstr("  Expected equality of these values:\n    data.load(relaxed)\n      Which is: 0\n"
                              "    1\n  stale\n  Google Test trace:\n  t.cpp:10: reader\n"),
                    HasSubstr("whose element #1 doesn't match"), HasSubstr("never called")));

  EXPECT_THAT(verdicts(run("ordo check t.cpp --filter 'Fix*:Typed/?.*-*Forgets:*/1.*'")),
              testing::ElementsAre("Fixture.Counts: verified: 1 execution", "Typed/0.Small: verified: 1 execution"));
  EXPECT_EQ(run("ordo check t.cpp --filter '*Off'"), "ordo: error: no GoogleTest test matches '*Off'\nexit 2");
  EXPECT_THAT(verdicts(run("ordo check t.cpp --replay " + token_of("ordo check t.cpp --filter '*relaxed'"))),
              testing::ElementsAre("Orders.Publish/relaxed: failed: assertion"));
}

TEST_F(GoogleTest, RunsTheProgramsOwnMainAndAuditsAllItsTests) {
  write("t.cpp", with_main);
  write("other/gtest/gtest.h", "#error another GoogleTest");
  const std::string flags = " -- -Iother -std=c++14 -Wall -Wextra -Wpedantic -Werror -Wno-dangling-else";
  EXPECT_THAT(verdicts(run("ordo check t.cpp" + flags)),
              testing::ElementsAre("Flag.Alone: verified: 1 execution", "Flag.Publishes: verified: 2 executions",
                                   "Late.Added: verified: 1 execution"));
  EXPECT_THAT(run("ordo audit t.cpp --no-consume-note --patch p" + flags + " >/dev/null; cat p"),
              AllOf(HasSubstr("ready.load(std::memory_order_acquire)"),
                    HasSubstr("+  ready.store(true, std::memory_order_release);")));
}

TEST_F(GoogleTest, FilesWithoutMainAreSeparateProgramsThatShareHelpers) {
  const std::string tests =
      "#include <gtest/gtest.h>\nint helper();\nint same_name;\nTEST(Same, Name) { EXPECT_TRUE(helper()); }";
  write("a.cpp", tests);
  write("b.cpp", tests);
  write("helper.cpp", "int helper() { return 1; }");
  EXPECT_THAT(run("ordo check a.cpp b.cpp helper.cpp"), HasSubstr("verified: 2 models (2 verified)\nexit 0"));
}

}  // namespace
}  // namespace ordo::cli
