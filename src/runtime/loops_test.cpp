// Checks the short cuts through loops on seeded random programs: one that is verified must have been seen to print all
// that it can. Under seq_cst a plain walk over all states says what that is, and otherwise a search of the first few
// rounds without any short cut.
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
    for (std::size_t index = 0; index < states_.size() && finished(); ++index) expand(static_cast<int>(index));
  }

  // False if there are too many states.
  bool finished() const { return states_.size() < 100'000; }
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

class Loops : public testing::Test {
 protected:
  void generate(bool weak) {
    for (int index = 0; index < count; ++index) programs.push_back(Generator(first + index, weak).program());
  }

  std::filesystem::path compile(int bound) const {
    const std::filesystem::path source = fmt::format("{}loops-{}-{}.c", testing::TempDir(), getpid(), files++);
    std::ofstream(source) << source_for(programs, bound);
    std::filesystem::path model = ordo::model(source);
    std::filesystem::remove(source);
    return model;
  }

  // Some of the programs would take hours. They end as incomplete, which is never wrong.
  static ordo::Result search(const std::filesystem::path& model, int index) {
    ordo::SearchOptions options = ordo::options_for(std::to_string(index));
    options.outputs = true;
    options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    ordo::Result result = ordo::search(model, options);
    EXPECT_NE(result.verdict, ordo::Verdict::error) << result.reason;
    if (result.failure) EXPECT_FALSE(result.failure->threads.empty()) << result.failure->message;
    return result;
  }

  void expect_all_found(const ordo::Result& result, const auto& outputs) {
    ++verified;
    for (const std::string& output : outputs) EXPECT_EQ(std::ranges::count(result.outputs, output), 1) << output;
  }

  void TearDown() override { EXPECT_GT(verified, count / 10); }

  static inline int files = 0;
  const int first = ordo::setting("ORDO_FIRST_SEED", 0), count = ordo::setting("ORDO_PROGRAMS", 40);
  std::vector<Program> programs;
  int verified = 0;
};

TEST_F(Loops, AgreeWithAWalkOverAllStates) {
  generate(false);
  const std::filesystem::path model = compile(0);
  for (int index = 0; index < count; ++index) {
    SCOPED_TRACE("seed " + std::to_string(first + index));
    const ordo::Result result = search(model, index);
    if (result.failure) EXPECT_EQ(result.failure->kind, ordo::FailureKind::livelock);
    if (result.verdict != ordo::Verdict::verified) continue;
    const Walk walk(programs[index]);
    expect_all_found(result, walk.outputs());
    if (!walk.finished()) continue;
    EXPECT_TRUE(walk.can_always_end());
    // A try-lock may also see a mutex that is free again by now.
    const auto tries = [](const Thread& thread) {
      return std::ranges::count(thread, Code::try_lock, &Instruction::code) != 0;
    };
    if (std::ranges::none_of(programs[index], tries)) EXPECT_EQ(result.outputs.size(), walk.outputs().size());
  }
}

TEST_F(Loops, AgreeWithTheirFirstRoundsUnderWeakOrders) {
  generate(true);
  const std::filesystem::path model = compile(0), bounded = compile(2);
  for (int index = 0; index < count; ++index) {
    SCOPED_TRACE("seed " + std::to_string(first + index));
    const ordo::Result result = search(model, index);
    if (result.verdict != ordo::Verdict::verified) continue;
    const ordo::Result rounds = search(bounded, index);
    EXPECT_FALSE(rounds.failure) << rounds.failure->message;
    expect_all_found(result, rounds.outputs);
  }
}

}  // namespace
}  // namespace looping
