// Named litmus tests pin the search; random programs compare it with the enumerator.
// ORDO_PROGRAMS and ORDO_FIRST_SEED choose how many random programs, and which.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <set>

#include "engine/exhaustive/token.h"
#include "engine/reference/program.h"

namespace ordo::reference {
namespace {

using enum Order;
using Outcomes = std::set<std::string>;

constexpr int x = 0, y = 1, z = 2, mutex = 8;

Instruction load(int location, Order order) { return {Code::load, location, order}; }
Instruction store(int location, int value, Order order) { return {Code::store, location, order, value}; }
Instruction add(int location, Order order) { return {Code::add, location, order, 1}; }
Instruction fence(Order order) { return {Code::fence, 0, order}; }

// An outcome is the values read, thread by thread.
void expect(const Program& program, const Outcomes& outcomes, int executions) {
  Outcomes seen;
  int count = 0;
  for (const auto& [history, orders] : explore(program).executions) {
    std::string values;
    for (std::size_t at = history.find('<'); at != std::string::npos; at = history.find('<', at + 1))
      values += history[at - 1];
    seen.insert(values);
    count += orders;
  }
  EXPECT_EQ(seen, outcomes) << describe(program);
  EXPECT_EQ(count, executions) << describe(program);
}

Outcomes all_but(int reads, const Outcomes& forbidden) {
  Outcomes outcomes;
  for (int bits = 0; bits < 1 << reads; ++bits) {
    std::string outcome;
    for (int i = 0; i < reads; ++i) outcome += (bits >> i & 1) != 0 ? '1' : '0';
    if (!forbidden.contains(outcome)) outcomes.insert(outcome);
  }
  return outcomes;
}

TEST(Litmus, StoreBuffering) {
  const auto program = [](Order write, Order read) {
    return Program{{store(x, 1, write), load(y, read)}, {store(y, 1, write), load(x, read)}};
  };
  expect(program(release, acquire), all_but(2, {}), 4);
  expect(program(seq_cst, seq_cst), all_but(2, {"00"}), 3);
  expect({{store(x, 1, relaxed), fence(seq_cst), load(y, relaxed)},
          {store(y, 1, relaxed), fence(seq_cst), load(x, relaxed)}},
         all_but(2, {"00"}), 3);
}

TEST(Litmus, MessagePassing) {
  const auto program = [](Order write, Order read) {
    return Program{{store(x, 1, relaxed), store(y, 1, write)}, {load(y, read), load(x, relaxed)}};
  };
  expect(program(relaxed, acquire), all_but(2, {}), 4);
  expect(program(release, relaxed), all_but(2, {}), 4);
  expect(program(release, acquire), all_but(2, {"10"}), 3);
  expect({{store(x, 1, relaxed), fence(release), store(y, 1, relaxed)},
          {load(y, relaxed), fence(acquire), load(x, relaxed)}},
         all_but(2, {"10"}), 3);
}

TEST(Litmus, LoadBufferingIsForbidden) {
  expect({{load(x, relaxed), store(y, 1, relaxed)}, {load(y, relaxed), store(x, 1, relaxed)}}, all_but(2, {"11"}), 3);
}

TEST(Litmus, IndependentReadsOfIndependentWrites) {
  const auto program = [](Order write, Order read) {
    return Program{
        {store(x, 1, write)}, {store(y, 1, write)}, {load(x, read), load(y, read)}, {load(y, read), load(x, read)}};
  };
  expect(program(release, acquire), all_but(4, {}), 16);
  expect(program(seq_cst, seq_cst), all_but(4, {"1010"}), 15);
}

TEST(Litmus, TwoPlusTwoWrites) {
  const auto program = [](Order order) {
    return Program{{store(x, 1, order), store(y, 2, order)}, {store(y, 1, order), store(x, 2, order)}};
  };
  expect(program(release), {""}, 4);
  expect(program(seq_cst), {""}, 3);
}

TEST(Litmus, ReadsOfOneLocationAreCoherent) {
  expect({{store(x, 1, relaxed), store(x, 2, relaxed)}, {load(x, relaxed), load(x, relaxed)}},
         {"00", "01", "02", "11", "12", "22"}, 6);
}

TEST(Litmus, OnlyUpdatesContinueAReleaseSequence) {
  const auto program = [](Instruction second) {
    return Program{{store(x, 1, relaxed), store(y, 1, release), second}, {load(y, acquire), load(x, relaxed)}};
  };
  expect(program(store(y, 2, relaxed)), {"00", "01", "11", "20", "21"}, 5);
  expect(program(add(y, relaxed)), {"100", "101", "111", "121"}, 4);
}

// Z6.U of the RC11 paper, which C++11 forbade and C++20 allows.
TEST(Litmus, SeqCstOrderNeedNotContainHappensBefore) {
  const Behaviour behaviour = explore({{store(x, 1, seq_cst), store(y, 1, release)},
                                       {add(y, seq_cst), load(y, relaxed)},
                                       {store(y, 3, seq_cst), load(x, seq_cst)}});
  EXPECT_EQ(behaviour.executions.count("| 1<0.1! 3<2.0 | 0<start | "), 1);
}

TEST(Litmus, FailureOrderAndSpuriousFailure) {
  const auto program = [](Order on_failure) {
    return Program{{store(z, 1, relaxed), store(x, 1, release)},
                   {{Code::compare_exchange, x, acquire, 2, 5, on_failure}, load(z, relaxed)}};
  };
  expect(program(relaxed), all_but(2, {}), 4);
  expect(program(acquire), all_but(2, {"10"}), 3);
  expect({{{Code::weak_compare_exchange, x, relaxed, 1, 0}, load(x, relaxed)}}, {"00", "01"}, 2);
}

TEST(Waits, EachOrderOfALockOnce) {
  const std::vector<Instruction> section{{Code::lock, mutex}, {Code::write_plain}, {Code::unlock, mutex}};
  expect({section, section, section, section}, {"0000"}, 24);
  EXPECT_FALSE(explore({section, section}).races);
  EXPECT_TRUE(explore({section, {{Code::read_plain}}}).races);
}

TEST(Waits, AWaitThatNothingEndsIsFound) {
  EXPECT_FALSE(explore({{{Code::await, x}}, {store(x, 1, relaxed)}}).gets_stuck);
  EXPECT_TRUE(explore({{{Code::await, x}}, {store(x, 1, relaxed), store(x, 0, relaxed)}}).gets_stuck);
}

TEST(Token, RejectsDamage) {
  EXPECT_EQ(engine::parse_token("0.2-1.1.3")->size(), 3);
  for (const char* damaged : {"", "0", "0.", "0.1-", "0.1.2.3", "zz.1", "0.zzzzzz", "0.1 "}) {
    EXPECT_FALSE(engine::parse_token(damaged)) << damaged;
  }
}

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : otherwise;
}

TEST(Differential, AgreesWithTheEnumerator) {
  const int first = setting("ORDO_FIRST_SEED", 0);
  for (int seed = first; seed < first + setting("ORDO_PROGRAMS", 500); ++seed) {
    std::mt19937 random(seed);
    const Program program = generate([&](int count) { return static_cast<int>(random() % count); });
    ASSERT_EQ(describe(explore(program, seed % 4 == 0 ? 3 : 1)), describe(enumerate(program)))
        << "seed " << seed << "\n"
        << describe(program);
  }
}

}  // namespace
}  // namespace ordo::reference
