// Compiles the files of scenarios/ and searches each scenario, with and without its bug, under both engines.
#include "runtime/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "runtime/scenarios_test.h"

namespace ordo {
namespace {

std::string outcome(const Result& result) {
  constexpr std::array verdicts{"verified", "passed", "incomplete", "failed", "error"};
  constexpr std::array kinds{"data_race",   "assertion", "deadlock",      "livelock", "use_after_free",
                             "double_free", "leak",      "uninitialized", "crash"};
  return result.failure ? kinds[static_cast<int>(result.failure->kind)] : verdicts[static_cast<int>(result.verdict)];
}

void expect_outcome(const std::string& file, const std::string& scenario, bool bug, const std::string& expected) {
  SCOPED_TRACE(scenario + (bug ? " with its bug" : ""));
  SearchOptions options = options_for(scenario, bug);
  const Result result = search(model(file), options);
  EXPECT_EQ(outcome(result), expected) << result.reason << (result.failure ? result.failure->message : "");
  EXPECT_EQ(result.reason.find("--timeout"), std::string::npos);
  if (expected == "error" || expected == "incomplete") EXPECT_FALSE(result.reason_frames.empty());
  if (result.failure) {
    EXPECT_FALSE(result.failure->threads.empty()) << result.failure->message;
    options.replay = result.failure->token;
    const Result again = search(model(file), options);
    ASSERT_TRUE(again.failure) << again.reason;
    EXPECT_EQ(again.failure->message, result.failure->message);
  } else if (expected == "verified") {
    options.engine = EngineKind::relacy;
    const Result sampled = search(model(file), options);
    EXPECT_EQ(outcome(sampled), "passed")
        << "Relacy: " << sampled.reason << (sampled.failure ? sampled.failure->message : "");
  }
}

class Scenarios : public testing::TestWithParam<const char*> {};

TEST_P(Scenarios, HaveTheirStatedOutcomes) {
  std::ifstream source(fs::path(ORDO_SCENARIOS) / GetParam());
  int count = 0;
  for (std::string line; std::getline(source, line);) {
    if (!line.starts_with("SCENARIO(")) continue;
    std::ranges::replace_if(line, [](char c) { return c == '(' || c == ',' || c == ')'; }, ' ');
    std::string macro, scenario, right, with_bug;
    std::istringstream(line) >> macro >> scenario >> right >> with_bug;
    expect_outcome(GetParam(), scenario, false, right);
    if (with_bug != "none") expect_outcome(GetParam(), scenario, true, with_bug);
    ++count;
  }
  EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(Files, Scenarios,
                         testing::Values("loops.cpp", "gaps.cpp", "waits.cpp", "stops.cpp", "memory.cpp", "posix.c",
                                         "consume.cpp", "symmetry.cpp", "library.cpp"));

TEST(Search, RetriesAndWaitsAddNoExecutions) {
  // The ways to interleave three puts and three takes, no take ahead of its put.
  EXPECT_EQ(search(model("waits.cpp"), options_for("consumer_only_comes_to_wait")).executions, 5);
  // Which of the two workers takes each task, and whether it does so before the next comes.
  EXPECT_LE(search(model("stops.cpp"), options_for("workers_poll_with_timed_waits")).executions, 8);
  EXPECT_EQ(search(model("loops.cpp"), options_for("back_off_object")).executions, 1);
  EXPECT_EQ(search(model("loops.cpp"), options_for("polls_under_a_mutex")).executions, 1);
  EXPECT_EQ(search(model("loops.cpp"), options_for("retries_a_compare_exchange")).executions, 6);
  EXPECT_EQ(search(model("loops.cpp"), options_for("pushes_on_a_stack")).executions, 6);
}

// A pass that keeps a round has more executions than one without.
TEST(Search, KeepsARoundOnlyForAConflict) {
  EXPECT_EQ(search(model("gaps.cpp"), options_for("written_while_another_polls")).executions, 1);
  EXPECT_EQ(search(model("gaps.cpp"), options_for("written_after_a_spin")).executions, 1);
  EXPECT_EQ(search(model("gaps.cpp"), options_for("written_after_a_notification")).executions, 1);
  EXPECT_LT(search(model("gaps.cpp"), options_for("pool_with_futures_keeps_no_round")).executions, 2000);
}

TEST(Search, TwinsGoInOneOrder) {
  EXPECT_EQ(search(model("symmetry.cpp"), options_for("twins_take_a_mutex")).executions, 1);
  EXPECT_EQ(search(model("symmetry.cpp"), options_for("twins_draw_tickets")).executions, 1);
  EXPECT_EQ(search(model("symmetry.cpp"), options_for("twins_know_their_ids")).executions, 2);
}

TEST(Search, JobsAndShardsCoverTheSameExecutions) {
  SearchOptions options = options_for("many_orders_of_a_mutex");
  constexpr int orders = 40320;
  for (options.jobs = 1; options.jobs <= 4; options.jobs += 3) {
    const Result result = search(model("posix.c"), options);
    EXPECT_EQ(result.verdict, Verdict::verified);
    EXPECT_EQ(result.executions, orders);
  }
  std::uint64_t total = 0;
  for (options.shards = 3; options.shard < options.shards; ++options.shard) {
    const Result result = search(model("posix.c"), options);
    EXPECT_EQ(result.verdict, Verdict::passed);
    EXPECT_LT(result.executions, orders / 2);
    total += result.executions;
  }
  EXPECT_EQ(total, orders);
}

TEST(Search, ACutSearchProvesNothing) {
  EXPECT_EQ(search(model("waits.cpp"), options_for("assumes_the_impossible", true)).verdict, Verdict::incomplete);
  SearchOptions options = options_for("many_orders_of_a_mutex");
  options.max_steps = 20;
  EXPECT_EQ(search(model("posix.c"), options).verdict, Verdict::incomplete);
  options = options_for("many_orders_of_a_mutex");
  options.deadline = std::chrono::steady_clock::now();
  EXPECT_EQ(search(model("posix.c"), options).verdict, Verdict::incomplete);
}

TEST(Search, ListsEveryOutput) {
  SearchOptions options = options_for("prints_from_two_threads");
  options.outputs = true;
  EXPECT_EQ(search(model("posix.c"), options).outputs, (std::vector<std::string>{"01;;", "0;1;", "10;;", "1;0;"}));
}

TEST(Search, ExplainsARace) {
  const Failure failure = search(model("posix.c"), options_for("fences_order_plain_data", true)).failure.value();
  EXPECT_EQ(failure.message, "data race on `data`");
  EXPECT_EQ(failure.frames.at(0).function, "pass_by_fences");
  EXPECT_EQ(std::ranges::count_if(failure.trace, &TraceEvent::culprit), 2);
  const auto load = std::ranges::find(failure.trace, "load", &TraceEvent::action);
  ASSERT_NE(load, failure.trace.end());
  EXPECT_EQ(load->variable, "flag");
  EXPECT_EQ(failure.trace.at(load->reads_from.value()).written, "1");
  EXPECT_NE(failure.notes.at(0).find("publishes nothing"), std::string::npos);
}

TEST(Search, PlacesACrash) {
  const Failure failure = search(model("memory.cpp"), options_for("follows_a_null_pointer")).failure.value();
  EXPECT_EQ(failure.frames.at(0).function, "follows_a_null_pointer");
}

TEST(Search, SaysWhenOnlyTheRuleForConsumeFails) {
  SearchOptions options = options_for("not_past_kill_dependency", true);
  EXPECT_NE(search(model("consume.cpp"), options).failure.value().notes.at(0).find("carries no dependency"),
            std::string::npos);
  options.consume_as_acquire = true;
  EXPECT_EQ(search(model("consume.cpp"), options).verdict, Verdict::verified);
}

TEST(Search, ChangesOrdersWithoutACompile) {
  SearchOptions options = options_for("fences_order_plain_data");
  const std::vector<ReachedSite> sites = search(model("posix.c"), options).sites;
  ASSERT_EQ(sites.size(), 4);
  for (const ReachedSite& reached : sites) {
    options.orders = {{reached.site, Order::relaxed}};
    const bool is_fence = reached.site.operation == SiteOperation::fence;
    EXPECT_EQ(search(model("posix.c"), options).verdict, is_fence ? Verdict::failed : Verdict::verified);
  }
}

TEST(Search, NamesLoadBufferingPairsAndFixedInputs) {
  EXPECT_EQ(search(model("posix.c"), options_for("reuses_a_mailbox")).load_buffering.size(), 0);
  EXPECT_EQ(search(model("posix.c"), options_for("reuses_a_mailbox", true)).load_buffering.size(), 1);
  EXPECT_EQ(search(model("memory.cpp"), options_for("draws_the_same_numbers_each_time")).fixed_inputs,
            std::vector<std::string>{"std::random_device"});
}

}  // namespace
}  // namespace ordo
