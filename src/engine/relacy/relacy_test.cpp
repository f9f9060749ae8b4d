// Drives the Relacy engine through its interface, with coroutines for threads.
#include "engine/relacy/relacy.h"

#include <gtest/gtest.h>

#include <coroutine>
#include <functional>
#include <map>
#include <set>
#include <vector>

namespace ordo::engine {
namespace {

using enum Order;
constexpr Value x = 1, y = 2, mutex = 3;

// `co_yield operation` announces it and gives the step that completes it.
struct Thread {
  struct promise_type {
    Operation announced;
    Step step;

    Thread get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() { announced = {.action = Action::finish}; }
    void unhandled_exception() { throw; }
    auto yield_value(const Operation& operation) {
      struct Resumption : std::suspend_always {
        const Step& step;
        const Step& await_resume() const { return step; }
      };
      announced = operation;
      return Resumption{{}, step};
    }
  };
  std::coroutine_handle<promise_type> handle;
};

using Registers = std::array<Value, 2>;
using Body = std::function<Thread(Registers&)>;

Operation load(Value at, Order order = relaxed) { return {.action = Action::load, .order = order, .location = at}; }
Operation store(Value at, Value value, Order order = relaxed) {
  return {.action = Action::store, .order = order, .location = at, .operand = value};
}
Operation add(Value at, Value amount) {
  return {.action = Action::update, .update = Update::add, .location = at, .operand = amount};
}
Operation try_lock() {
  return {.action = Action::update, .order = acquire, .location = mutex, .operand = 1, .guard = {.mask = 1}};
}
Operation fence(Order order) { return {.action = Action::fence, .order = order}; }
Operation blocking(Operation operation, bool optional = false) {
  operation.blocking = true;
  operation.optional = optional;
  return operation;
}
Operation until_set(Value at, bool optional = false) {
  return blocking({.action = Action::load, .location = at, .guard = {.mask = 1, .value = 1}}, optional);
}
// The first operation of a loop whose rounds have `length` operations.
Operation looping(Operation operation, int round, std::uint16_t length = 1, bool sleeps = false) {
  if (round > 0) operation.cycle = {.length = length, .sleeps = sleeps};
  return operation;
}

Body runs(std::vector<Operation> operations, int result = -1) {
  return [=](Registers& out) -> Thread {
    for (const Operation& operation : operations) {
      const Value value = (co_yield operation).value;
      if (result >= 0) out[result] = value;
    }
  };
}

Body spins_on(Value at, bool sleeps = false) {
  return [=](Registers&) -> Thread {
    for (int round = 0; (co_yield looping(load(at), round, 1, sleeps)).value == 0;) ++round;
  };
}

struct Findings {
  std::set<Ending> endings;
  std::map<Registers, std::string> tokens;  // Of complete executions.
  int executions = 0;

  std::set<Registers> outcomes() const {
    std::set<Registers> all;
    for (const auto& [outcome, token] : tokens) all.insert(outcome);
    return all;
  }
};

Thread spawn_and_join(std::size_t count, bool exits) {
  for (std::size_t i = 0; i < count; ++i) co_yield {.action = Action::spawn};
  if (exits) co_yield {.action = Action::finish, .operand = 1};
  for (Value id = 1; id <= count; ++id) co_yield {.action = Action::join, .operand = id};
}

Findings search(RelacyOptions options, const std::vector<Body>& bodies, const std::string& replay = "",
                bool exits = false) {
  Findings found;
  for (const auto engine = make_relacy(options, 5'000, replay); engine->begin(); ++found.executions) {
    Registers registers{};
    std::vector threads{spawn_and_join(bodies.size(), exits)};
    for (const Body& body : bodies) threads.push_back(body(registers));
    for (ThreadId id = 0;;) {
      threads[id].handle.resume();
      const Step* step = engine->step(id, threads[id].handle.promise().announced);
      if (step == nullptr) break;
      id = step->thread;
      threads[id].handle.promise().step = *step;
    }
    for (const Thread& thread : threads) thread.handle.destroy();
    found.endings.insert(engine->ending());
    if (engine->ending() == Ending::complete) found.tokens.emplace(registers, engine->token());
  }
  return found;
}

class Relacy : public testing::TestWithParam<RelacySearch> {
 protected:
  static RelacyOptions options() { return {.search = GetParam(), .iterations = 1'000}; }
  static std::set<Registers> outcomes(const std::vector<Body>& bodies) { return search(options(), bodies).outcomes(); }
  static std::set<Ending> endings(const std::vector<Body>& bodies) { return search(options(), bodies).endings; }

  // Whether thread 2, once its first operation has read 1, is ordered after the start of thread 1.
  static bool synchronizes(const std::vector<Operation>& writer, Order read, Order then_fence = relaxed) {
    const auto seen = outcomes({runs(writer), [=](Registers& out) -> Thread {
                                  out[0] = (co_yield load(x, read)).value;
                                  out[1] = (co_yield fence(then_fence)).clock[1] > 0;
                                }});
    EXPECT_NE(seen.contains({1, 0}), seen.contains({1, 1}));
    return seen.contains({1, 1});
  }
};

INSTANTIATE_TEST_SUITE_P(Searches, Relacy,
                         testing::Values(RelacySearch::random, RelacySearch::bounded, RelacySearch::full));

const std::set<Registers> any_pair{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
const std::set<Registers> one_sees_the_other{{0, 1}, {1, 0}, {1, 1}};
const std::set completes{Ending::complete};

TEST_P(Relacy, StoreBufferingNeedsSeqCst) {
  const auto ordered = [](Value mine, Value other, Order order) {
    return runs({store(mine, 1, order), load(other, order)}, mine == y);
  };
  const auto fenced = [](Value mine, Value other) {
    return runs({store(mine, 1), fence(seq_cst), load(other)}, mine == y);
  };
  EXPECT_EQ(outcomes({ordered(x, y, relaxed), ordered(y, x, relaxed)}), any_pair);
  EXPECT_EQ(outcomes({ordered(x, y, seq_cst), ordered(y, x, seq_cst)}), one_sees_the_other);
  EXPECT_EQ(outcomes({fenced(x, y), fenced(y, x)}), one_sees_the_other);
  EXPECT_EQ(outcomes({ordered(x, y, seq_cst), fenced(y, x)}), one_sees_the_other);
}

TEST_P(Relacy, ClocksFollowReleaseAndAcquire) {
  EXPECT_TRUE(synchronizes({store(x, 1, release)}, acquire));
  EXPECT_TRUE(synchronizes({store(x, 1, release)}, consume));
  EXPECT_TRUE(synchronizes({fence(release), store(x, 1)}, relaxed, acquire));
  EXPECT_TRUE(synchronizes({store(x, 2, release), add(x, -1)}, acquire));
  EXPECT_FALSE(synchronizes({store(x, 1, release)}, relaxed));
  EXPECT_FALSE(synchronizes({store(x, 1), fence(release)}, acquire, acquire));
  EXPECT_FALSE(synchronizes({store(x, 2, release), store(x, 1)}, acquire));
}

TEST_P(Relacy, AReadNamesItsWriteAndIsNotOrderedAfterWhatFollowsIt) {
  Time written = 0;
  const Body writer = [&](Registers&) -> Thread { written = (co_yield store(x, 1, release)).clock[1]; };
  const Body reader = [&](Registers& out) -> Thread {
    const Step step = co_yield load(x, acquire);
    out[0] = step.value;
    out[1] = step.value ? step.source.thread == 1 && step.source.time == written && step.clock[1] == written
                        : step.source.time == 0 && step.clock[1] == 0;
  };
  EXPECT_EQ(outcomes({writer, reader}), (std::set<Registers>{{0, 1}, {1, 1}}));
}

TEST_P(Relacy, OnlyAWeakUpdateFailsSpuriously) {
  const auto attempt = [](bool weak) -> Body {
    return [=](Registers& out) -> Thread {
      Operation operation = try_lock();
      operation.weak = weak;
      out[0] = (co_yield operation).wrote;
    };
  };
  EXPECT_EQ(outcomes({attempt(true)}), (std::set<Registers>{{0, 0}, {1, 0}}));
  EXPECT_EQ(outcomes({attempt(false)}), (std::set<Registers>{{1, 0}}));
}

TEST_P(Relacy, ABlockingUpdateExcludes) {
  const Body increment = [](Registers& out) -> Thread {
    co_yield blocking(try_lock());
    out[0] = (co_yield load(x)).value + 1;
    co_yield store(x, out[0]);
    co_yield store(mutex, 0, release);
  };
  EXPECT_EQ(outcomes({increment, increment, increment}), (std::set<Registers>{{3, 0}}));
}

TEST_P(Relacy, NamesEachWayOfBeingStuck) {
  EXPECT_EQ(endings({runs({until_set(x)})}), std::set{Ending::deadlock});
  EXPECT_EQ(endings({runs({until_set(x)}), spins_on(y, true)}), std::set{Ending::deadlock});
  EXPECT_EQ(endings({runs({until_set(x)}), spins_on(y), spins_on(y, true)}), std::set{Ending::livelock});
  EXPECT_EQ(endings({runs({{.action = Action::stall}})}), std::set{Ending::livelock});
  EXPECT_EQ(endings({runs({until_set(x, true)}), spins_on(y)}), std::set{Ending::abandoned});
  EXPECT_EQ(endings({runs({{.action = Action::discard}}), spins_on(y)}), std::set{Ending::abandoned});
  EXPECT_EQ(search(options(), {runs({until_set(x)}), spins_on(y), spins_on(y)}, "", true).endings, completes);
  EXPECT_EQ(endings({runs({{.action = Action::covered}, store(x, 1)}), runs({until_set(x)})}), completes);
}

TEST_P(Relacy, LoopsThatEndAreNoLivelock) {
  EXPECT_EQ(endings({spins_on(x), spins_on(x), runs({load(y), load(y), store(x, 1)})}), completes);
  const Body counts_in_memory = [](Registers&) -> Thread {
    for (int round = 0; (co_yield looping(add(x, 1), round)).value < 300;) ++round;
    for (int round = 0; (co_yield looping(add(x, -1), round)).value > 0;) ++round;
  };
  EXPECT_EQ(endings({counts_in_memory}), completes);
  const Body rolls_a_die = [](Registers&) -> Thread {
    for (int round = 0; (co_yield looping({.action = Action::choose, .operand = 6}, round)).value != 5;) ++round;
  };
  EXPECT_EQ(endings({rolls_a_die}), completes);
}

TEST_P(Relacy, PollingUnderALockIsALivelockOnlyIfNobodyAnswers) {
  const Body polls = [](Registers&) -> Thread {
    for (int round = 0, done = 0; !done; ++round) {
      co_yield looping(blocking(try_lock()), round, 3);
      done = static_cast<int>((co_yield load(x)).value);
      co_yield store(mutex, 0, release);
    }
  };
  const Body answers = [](Registers&) -> Thread {
    for (int round = 0; !(co_yield looping(try_lock(), round)).wrote;) ++round;
    co_yield store(x, 1);
    co_yield store(mutex, 0, release);
  };
  EXPECT_EQ(endings({polls, answers}), completes);
  EXPECT_EQ(endings({polls, polls}), std::set{Ending::livelock});
}

TEST_P(Relacy, AnEndlessExecutionIsTooLong) {
  const Body counts = [](Registers&) -> Thread {
    for (int round = 0;; round = 1) co_yield looping(add(x, 1), round);
  };
  EXPECT_EQ(endings({counts}), std::set{Ending::too_long});
}

TEST_P(Relacy, TakesThreadsUpToTheLimit) {
  std::vector<Body> bodies(max_threads - 3, runs({}));
  bodies.insert(bodies.end(), {runs({add(x, 1)}, 0), runs({add(x, 1)}, 1)});
  const Findings found = search({.search = GetParam(), .iterations = 50}, bodies);
  EXPECT_EQ(found.outcomes(), (std::set<Registers>{{0, 1}, {1, 0}}));
  for (const auto& [outcome, token] : found.tokens) EXPECT_EQ(search({}, bodies, token).outcomes(), std::set{outcome});
  bodies.push_back(runs({}));
  EXPECT_TRUE(search({.search = GetParam(), .iterations = 1}, bodies).endings.contains(Ending::too_many_threads));
}

TEST_P(Relacy, ATokenReplaysItsExecution) {
  const std::vector bodies{runs({store(x, 1), load(y)}, 0), runs({store(y, 1), load(x)}, 1), spins_on(y)};
  const Findings found = search(options(), bodies);
  ASSERT_EQ(found.outcomes(), any_pair);
  for (const auto& [outcome, token] : found.tokens) {
    const Findings again = search({}, bodies, token);
    EXPECT_EQ(again.executions, 1);
    EXPECT_EQ(again.tokens, (std::map<Registers, std::string>{{outcome, token}}));
  }
}

TEST(RelacySearch, RefusesAForeignToken) {
  for (const char* token : {"1.0.1", "r8", "r9.1", "r8.1x", "t8", "t8.7", "t8.200", "t8.1-4000000000"}) {
    EXPECT_EQ(search({}, {runs({load(x)}), runs({load(x)})}, token).endings, std::set{Ending::impossible}) << token;
  }
}

TEST(RelacySearch, CountsItsExecutions) {
  const std::vector<Body> bodies(2, runs({add(x, 1), add(x, 1), add(x, 1)}));
  EXPECT_EQ(search({.iterations = 77}, bodies).executions, 77);
  EXPECT_EQ(search({.iterations = 77}, {bodies[0]}).executions, 1);
  const int full = search({.search = RelacySearch::full}, bodies).executions;
  const int bounded = search({.search = RelacySearch::bounded, .context_bound = 1}, bodies).executions;
  EXPECT_EQ(full, 20);
  EXPECT_EQ(bounded, 6);
}

TEST(RelacySearch, NoticesAProgramThatIsNotDeterministic) {
  Value location = 10;
  const Body wanders = [&](Registers&) -> Thread { co_yield load(++location); };
  EXPECT_TRUE(search({.search = RelacySearch::full}, {wanders, wanders}).endings.contains(Ending::diverged));
}

}  // namespace
}  // namespace ordo::engine
