// Compares the search of loops with a plain walk over all states, which seq_cst allows, on seeded random programs. A
// verified program must have been seen to print all that it can, and must always be able to end.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "runtime/looping_programs_test.h"
#include "runtime/scenarios_test.h"

namespace looping {
namespace {

class Walk {
 public:
  explicit Walk(const Program& program) : program_(program) {
    number_of({});
    for (std::size_t index = 0; index < states_.size() && finite(); ++index) expand(static_cast<int>(index));
  }

  bool finite() const { return states_.size() < 100'000; }
  const std::set<std::string>& outputs() const { return outputs_; }

  bool can_always_end() const {
    std::set<int> reached(ends_.begin(), ends_.end());
    for (std::vector<int> work = ends_; !work.empty();) {
      const int state = work.back();
      work.pop_back();
      for (const int before : predecessors_[state]) {
        if (reached.insert(before).second) work.push_back(before);
      }
    }
    return reached.size() == states_.size();
  }

 private:
  struct State {
    std::array<std::int8_t, threads> at{};
    std::array<std::array<std::int8_t, registers>, threads> regs{};
    std::array<std::int8_t, atomics> memory{};
    std::int8_t guarded = 0;
    bool locked = false;

    auto operator<=>(const State&) const = default;
  };

  int number_of(const State& state) {
    const auto [entry, is_new] = numbers_.emplace(state, states_.size());
    if (is_new) states_.push_back(state), predecessors_.emplace_back();
    return entry->second;
  }

  void expand(int index) {
    const State state = states_[index];
    int finished = 0;
    for (int thread = 0; thread < threads; ++thread) {
      if (state.at[thread] == std::ssize(program_[thread])) {
        ++finished;
        continue;
      }
      const Instruction& instruction = program_[thread][state.at[thread]];
      for (int spurious = 0; spurious <= (instruction.code == Code::swap ? instruction.constant : 0); ++spurious) {
        const int next = number_of(step(state, thread, instruction, spurious != 0));
        predecessors_[next].push_back(index);
      }
    }
    if (finished < threads) return;
    ends_.push_back(index);
    const auto& r = state.regs;
    outputs_.insert(fmt::format("{} {} {} {} {} {} {} {}", r[0][0], r[0][2], r[1][0], r[1][2], r[2][0], r[2][2],
                                state.memory[0], state.memory[1]));
  }

  static State step(State state, int thread, const Instruction& instruction, bool spurious) {
    std::int8_t &reg = state.regs[thread][instruction.reg], &success = state.regs[thread][succeeded];
    std::int8_t& atomic = state.memory[instruction.atomic];
    const auto constant = static_cast<std::int8_t>(instruction.constant);
    const Code code = instruction.code;
    const bool jumps = code == Code::jump || (code >= Code::jump_if && (reg == constant) == (code == Code::jump_if));
    if (code == Code::lock && state.locked) return state;
    state.at[thread] = static_cast<std::int8_t>(jumps ? instruction.target : state.at[thread] + 1);
    if (code == Code::load) reg = atomic;
    if (code == Code::store) atomic = constant;
    if (code == Code::copy) atomic = reg;
    if (code == Code::exchange) reg = std::exchange(atomic, constant);
    if (code == Code::add) reg = std::exchange(atomic, atomic + constant);
    if (code == Code::swap) success = static_cast<std::int8_t>(atomic == reg && !spurious);
    if (code == Code::swap) reg = std::exchange(atomic, success != 0 ? successor(reg) : atomic);
    if (code == Code::count) reg = static_cast<std::int8_t>(successor(reg));
    if (code == Code::try_lock) success = static_cast<std::int8_t>(!state.locked);
    if (code == Code::lock || code == Code::try_lock || code == Code::unlock) state.locked = code != Code::unlock;
    if (code == Code::read_guarded) reg = state.guarded;
    if (code == Code::write_guarded) state.guarded = constant;
    return state;
  }

  const Program& program_;
  std::map<State, int> numbers_;
  std::vector<State> states_;
  std::vector<std::vector<int>> predecessors_;
  std::vector<int> ends_;
  std::set<std::string> outputs_;
};

TEST(Loops, AgreeWithAWalkOverAllStates) {
  const int first = ordo::setting("ORDO_FIRST_SEED", 0), count = ordo::setting("ORDO_PROGRAMS", 60);
  const std::filesystem::path source = std::filesystem::path(testing::TempDir()) / fmt::format("loops-{}.c", getpid());
  std::ofstream(source) << source_for(first, count);
  const std::filesystem::path model = ordo::model(source);
  std::filesystem::remove(source);

  std::map<ordo::Verdict, int> verdicts;
  for (int seed = first; seed < first + count; ++seed) {
    const Program program = Generator(seed).program();
    const Walk walk(program);
    if (!walk.finite()) continue;
    SCOPED_TRACE("seed " + std::to_string(seed));
    ordo::SearchOptions options = ordo::options_for(std::to_string(seed));
    options.outputs = true;
    options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(150);
    const ordo::Result result = ordo::search(model, options);
    ++verdicts[result.verdict];
    EXPECT_NE(result.verdict, ordo::Verdict::error) << result.reason;
    if (result.failure) EXPECT_EQ(result.failure->kind, ordo::FailureKind::livelock);
    if (result.failure) EXPECT_FALSE(result.failure->threads.empty()) << result.failure->message;
    if (result.verdict != ordo::Verdict::verified) continue;
    EXPECT_TRUE(walk.can_always_end());
    // A try-lock may also see a mutex that is free again by now.
    const std::set found(result.outputs.begin(), result.outputs.end());
    const auto tries = [](const Thread& thread) {
      return std::ranges::count(thread, Code::try_lock, &Instruction::code);
    };
    for (const std::string& output : walk.outputs()) EXPECT_TRUE(found.contains(output)) << output;
    if (std::ranges::none_of(program, tries)) EXPECT_LE(found.size(), walk.outputs().size());
  }
  for (auto [v, n] : verdicts) printf("verdict %d: %d\n", (int)v, n);
  EXPECT_GT(verdicts[ordo::Verdict::verified], count / 4);
}

}  // namespace
}  // namespace looping
