// Compares the search of condition variables with a plain walk over all states, on seeded random programs: they must
// agree on whether a program can deadlock, and if it cannot, on all that it can print.
#include "runtime/scenarios/monitor.h"

#include <gtest/gtest.h>

#include <functional>
#include <set>

#include "runtime/scenarios_test.h"

namespace monitor {
namespace {

// Whoever holds the mutex runs until it lets go, so the mutex is free in every state.
class Walk {
 public:
  explicit Walk(const Program& program) : program_(program) { visit({}); }

  bool deadlocks = false;
  std::set<std::string> outputs;

 private:
  enum Phase : std::uint8_t { arriving, asleep, woken, notifying };

  struct State {
    std::array<int, 3> section{};
    std::array<Phase, 3> phase{};
    std::array<int, 2> counters{};
    unsigned history = 0;

    auto operator<=>(const State&) const = default;
  };

  bool is_done(const State& state, int thread) const { return state.section[thread] == program_.threads[thread].count; }
  const Section& section_of(const State& state, int thread) const {
    return program_.threads[thread].sections[state.section[thread]];
  }

  void visit(const State& state) {
    if (!seen_.insert(state).second) return;
    bool all_done = true, any_can_run = false;
    for (int thread = 0; thread < 3; ++thread) {
      if (is_done(state, thread)) continue;
      all_done = false;
      any_can_run |= state.phase[thread] != asleep || section_of(state, thread).wait >= Wait::timed;
      step(state, thread);
    }
    if (all_done) outputs.insert(std::to_string(state.history));
    deadlocks |= !all_done && !any_can_run;
  }

  void step(State state, int thread) {
    const Section& section = section_of(state, thread);
    const Phase phase = state.phase[thread];
    const auto enter = [this, thread](State next, Phase to) {
      next.phase[thread] = to;
      next.section[thread] += to == arriving;
      visit(next);
    };
    const auto holds = [&](const State& now) { return now.counters[section.awaited] >= section.least; };
    const auto finish = [&](const State& now) {
      enter(now, section.wait == Wait::late && !holds(now) ? asleep : notifying);
    };

    if (phase == asleep) return enter(state, woken);  // Spuriously, or by a timeout.
    if (phase == notifying) {
      return notify(state, section, section.notifies_unlocked, [&](const State& next) { enter(next, arriving); });
    }
    if (phase == woken && section.wait == Wait::late) return finish(state);
    const bool must_hold =
        section.wait != Wait::none && section.wait != Wait::late && (section.wait != Wait::once || phase == arriving);
    if (must_hold && !holds(state)) {
      enter(state, asleep);
      if (section.wait < Wait::timed || phase == arriving) return;
    }
    state.history = state.history * 31 + (state.counters[section.changed] += section.change);
    notify(state, section, !section.notifies_unlocked, finish);
  }

  void notify(const State& state, const Section& section, bool now, const std::function<void(const State&)>& go_on) {
    State all_woken = state;
    for (int other = 0; now && section.notify != Notify::none && other < 3; ++other) {
      if (state.phase[other] != asleep || section_of(state, other).waits_on != section.notifies) continue;
      State one_woken = state;
      all_woken.phase[other] = one_woken.phase[other] = woken;
      if (section.notify == Notify::one) go_on(one_woken);
    }
    if (section.notify != Notify::one || all_woken == state) go_on(all_woken);
  }

  const Program& program_;
  std::set<State> seen_;
};

TEST(ConditionVariables, AgreeWithAWalkOverAllStates) {
  const int first = ordo::setting("ORDO_FIRST_SEED", 0), count = ordo::setting("ORDO_PROGRAMS", 150);
  int deadlocks = 0;
  for (int seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Program program = make_program(seed);
    const Walk walk(program);
    deadlocks += walk.deadlocks;
    ordo::SearchOptions options = ordo::options_for(std::to_string(seed));
    options.outputs = seed % 2 == 0;  // It turns symmetry off.
    const ordo::Result result = ordo::search(ordo::model("monitor.cpp"), options);
    EXPECT_EQ(result.verdict, walk.deadlocks ? ordo::Verdict::failed : ordo::Verdict::verified) << result.reason;
    if (result.failure) EXPECT_EQ(result.failure->kind, ordo::FailureKind::deadlock);
    if (options.outputs && !walk.deadlocks) {
      EXPECT_EQ(std::set(result.outputs.begin(), result.outputs.end()), walk.outputs);
    }
  }
  EXPECT_GT(deadlocks, count / 10);
  EXPECT_LT(deadlocks, count - count / 10);
}

}  // namespace
}  // namespace monitor
