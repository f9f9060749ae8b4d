#include "engine/reference/program.h"

#include <array>

namespace ordo::reference {

namespace {

constexpr int first_mutex = 8;
// Roughly; it keeps the enumerator quick.
constexpr std::size_t max_instructions = 12;

class Generator {
 public:
  explicit Generator(const std::function<int(int)>& below)
      : below_(below), locations_(1 + below(3)), strength_(below(4)), loops_(below(2) == 0) {}

  Program program() {
    Program program(2 + below_(5) / 2);
    int budget = 6 + below_(3);
    for (std::size_t i = 0; i < program.size(); ++i) {
      next_location_ = static_cast<int>(i);
      const int share = budget / static_cast<int>(program.size() - i);
      for (int spent = 0; spent < share && program[i].size() < max_instructions / program.size(); ++spent, --budget)
        add(program[i]);
    }
    return program;
  }

 private:
  template <class T, std::size_t size>
  T pick(const T (&options)[size]) {
    return options[below_(size)];
  }

  Instruction access(Code code) {
    using enum Order;
    // Walking round the locations makes the shapes that tell memory models apart.
    Instruction instruction{code, (below_(6) == 0 ? below_(3) : next_location_++) % locations_};
    const bool loads = code == Code::load || code == Code::await || code == Code::await_match;
    instruction.order = below_(3) < strength_ ? seq_cst
                        : loads               ? pick({relaxed, acquire})
                        : code == Code::store ? pick({relaxed, release})
                                              : pick({relaxed, acquire, release, acq_rel});
    instruction.failure_order = pick({relaxed, acquire, instruction.order == seq_cst ? seq_cst : relaxed});
    instruction.value = below_(3);
    instruction.expected = code == Code::await_match ? below_(locations_) : pick({0, 0, 1, 2});
    return instruction;
  }

  Instruction plain() { return {pick({Code::read_plain, Code::write_plain}), below_(2)}; }

  void add_simple(std::vector<Instruction>& thread) {
    using enum Code;
    thread.push_back(access(pick({load, load, load, load, store, store, store, store, store, add, exchange,
                                  compare_exchange, weak_compare_exchange})));
  }

  void add(std::vector<Instruction>& thread) {
    using enum Order;
    if (!thread.empty() && below_(5) == 0)
      thread.push_back({Code::fence, 0, pick({acquire, release, acq_rel, seq_cst, seq_cst})});
    if (!thread.empty() && below_(7) == 0) thread.push_back({Code::skip_if, 0, relaxed, 0, below_(2)});
    const std::size_t start = thread.size();
    if (below_(8) == 0) thread.push_back(plain());

    const int mutex = first_mutex + below_(4) / 3;
    const int shape = loops_ ? below_(10) : 9;
    if (shape < 2) {
      const bool nested = below_(6) == 0;
      const int other = 2 * first_mutex + 1 - mutex;
      thread.push_back({Code::lock, mutex});
      if (nested) thread.push_back({Code::lock, other});
      below_(2) == 0 ? thread.push_back(plain()) : add_simple(thread);
      if (nested) thread.push_back({Code::unlock, other});
      thread.push_back({Code::unlock, mutex, relaxed, below_(2)});
    } else if (shape < 4) {
      thread.push_back(access(pick({Code::await, Code::await, Code::spin_lock, Code::retry, Code::await_match})));
    } else if (shape == 4 && below_(3) == 0) {
      thread.push_back({Code::await_locked, mutex});
    } else {
      add_simple(thread);
    }
    if (start > 0 && thread[start - 1].code == Code::skip_if)
      thread[start - 1].value = static_cast<int>(thread.size() - start);
  }

  const std::function<int(int)>& below_;
  int locations_;
  int strength_;
  bool loops_;
  int next_location_ = 0;
};

}  // namespace

Program generate(const std::function<int(int)>& below) { return Generator(below).program(); }

std::string describe(const Program& program) {
  constexpr std::array codes{"load",  "store",     "add",    "exchange",    "compare_exchange", "weak_compare_exchange",
                             "fence", "lock",      "unlock", "skip_if",     "read_plain",       "write_plain",
                             "await", "spin_lock", "retry",  "await_match", "await_locked"};
  std::string text;
  for (const auto& thread : program) {
    text += "thread:\n";
    for (const Instruction& instruction : thread) {
      text.append("  ")
          .append(codes[static_cast<int>(instruction.code)])
          .append(" @" + std::to_string(instruction.location));
      text.append(" ").append(name(instruction.order)).append("/").append(name(instruction.failure_order));
      text +=
          " value " + std::to_string(instruction.value) + " expected " + std::to_string(instruction.expected) + "\n";
    }
  }
  return text;
}

std::string describe(const Behaviour& behaviour) {
  std::string text = std::string(behaviour.races ? "races\n" : "") + (behaviour.gets_stuck ? "gets stuck\n" : "");
  for (const auto& [execution, count] : behaviour.executions) text += execution + " x" + std::to_string(count) + "\n";
  return text;
}

}  // namespace ordo::reference
