// Seeded random programs of loops on atomics and a mutex, as instructions and as C.
#pragma once

#include <fmt/format.h>

#include <array>
#include <random>
#include <string>
#include <vector>

namespace looping {

enum class Code : std::uint8_t {
  load,      // The register = the atomic.
  store,     // The atomic = the constant.
  copy,      // The atomic = the register.
  exchange,  // With the constant, into the register.
  add,       // Of the constant; the register gets the old value.
  swap,      // Compare-exchange from the register to its successor; weak if the constant is 1. Sets `succeeded`.
  count,     // The register = its successor.
  lock,
  try_lock,  // Sets `succeeded`.
  unlock,
  read_guarded,   // The register = the plain variable.
  write_guarded,  // The plain variable = the constant.
  read_loose,     // A plain variable that nothing guards.
  write_loose,
  fence,
  jump_if,  // The register is the constant.
  jump_unless,
  jump,
};

// Registers 0 and 2 are printed at the end, and 2 lies in memory. The last two atomics have one use each.
inline constexpr int succeeded = 3, registers = 4, spin_lock = 2, done = 3, atomics = 4, threads = 3;
inline constexpr int successor(int value) { return (value + 1) % 3; }

struct Instruction {
  Code code;
  int reg = 0, atomic = 0, constant = 0, target = 0;
  int order = __ATOMIC_SEQ_CST, failure_order = __ATOMIC_SEQ_CST;
};
using Thread = std::vector<Instruction>;
using Program = std::array<Thread, threads>;

class Generator {
 public:
  // A weak program has any orders, and may race.
  Generator(int seed, bool weak) : random_(seed), weak_(weak) {}

  // Thread 0 sets `done` in the end, which most loops look at.
  Program program() {
    Program program;
    for (Thread& thread : program) {
      code_ = &thread;
      const bool is_first = &thread == program.data();
      if (&thread == &program.back() && below(2) == 0) continue;
      plain(is_first ? 1 + below(3) : below(2));
      if (!is_first || below(3) == 0) loop(is_first);
      plain(below(2));
      const bool writes_early = weak_ && below(2) == 0;
      if (is_first && writes_early) perhaps(Code::write_loose);
      if (is_first) emit({Code::store, 0, done, 1});
      if (is_first && weak_ && !writes_early) perhaps(Code::write_loose);
      if (!is_first && weak_) emit({Code::store, 0, below(2), 2});
    }
    return program;
  }

 private:
  int below(unsigned limit) { return static_cast<int>(random_() % limit); }
  int here() const { return static_cast<int>(code_->size()); }
  int order(bool acquires, bool releases) {
    if (below(6) == 0) return __ATOMIC_SEQ_CST;
    acquires &= below(2) == 0;
    releases &= below(2) == 0;
    return acquires ? (releases ? __ATOMIC_ACQ_REL : __ATOMIC_ACQUIRE) : releases ? __ATOMIC_RELEASE : __ATOMIC_RELAXED;
  }
  int emit(Instruction instruction) {
    if (const Code code = instruction.code; weak_) {
      instruction.order = order(code != Code::store && code != Code::copy, code != Code::load);
      instruction.failure_order = order(true, false);
    }
    code_->push_back(instruction);
    return here() - 1;
  }
  void land(int jump) { (*code_)[jump].target = here(); }
  int test(int reg) { return emit({below(2) == 0 ? Code::jump_if : Code::jump_unless, reg, 0, below(2)}); }

  void simple() {
    constexpr std::array codes{Code::load, Code::load, Code::load,     Code::store, Code::store,
                               Code::copy, Code::swap, Code::exchange, Code::count};
    emit({codes[below(codes.size())], below(3), below(2), below(2)});
  }

  // Only if an atomic has some value, and half the time under the mutex.
  void perhaps(Code access) {
    const bool locks = below(2) == 0;
    if (locks) emit({Code::lock});
    emit({Code::load, 1, below(2)});
    const int skip = emit({Code::jump_unless, 1, 0, access == Code::write_loose ? 1 + below(2) : below(2)});
    emit({access});
    land(skip);
    if (locks) emit({Code::unlock});
  }

  void plain(int statements) {
    for (; statements > 0; --statements) {
      const int kind = below(12), atomic = below(2), reg = below(3);
      if (kind < 2) {
        emit({Code::add, reg, atomic, 1});
        if (below(2) == 0) emit({Code::load, below(3), below(2)});
        emit({Code::add, 1, atomic, -1});
      } else if (kind < 4) {
        const bool tries = below(3) == 0;
        emit({tries ? Code::try_lock : Code::lock});
        const int refused = tries ? emit({Code::jump_if, succeeded}) : -1;
        emit({below(2) == 0 ? Code::read_guarded : Code::write_guarded, reg, 0, below(3)});
        emit({Code::unlock});
        if (tries) land(refused);
      } else if (kind < 5) {
        const int skip = test(reg);
        simple();
        land(skip);
      } else if (kind < 6 && weak_) {
        emit({Code::fence});
      } else {
        simple();
      }
    }
  }

  void loop(bool must_end) {
    const int kind = below(must_end ? 2 : 6), atomic = below(2), reg = below(3);
    const bool loads_once = kind == 0 && below(2) == 0;
    if (loads_once) emit({Code::load, reg, atomic});
    const int start = here();
    std::vector<int> exits;
    if (kind == 0) {
      if (!loads_once) emit({Code::load, reg, atomic});
      if (below(2) == 0) below(2) == 0 ? void(emit({Code::copy, reg, 1 - atomic})) : simple();
      emit({Code::swap, reg, atomic, below(2)});
      exits.push_back(emit({Code::jump_unless, succeeded}));
    } else if (kind == 1) {
      emit({Code::exchange, 1, spin_lock, 1});
      exits.push_back(emit({Code::jump_if, 1}));
      plain(below(2));
    } else {
      const bool looks_first = below(2) == 0;
      if (!looks_first) plain(1 + below(2));
      emit({Code::load, succeeded, done});
      exits.push_back(emit({Code::jump_unless, succeeded}));
      plain(looks_first + below(2));
      if (below(2) == 0) exits.push_back(test(reg));
    }
    if (weak_ && below(4) != 0) below(2) == 0 ? void(emit({Code::read_loose})) : perhaps(Code::read_loose);
    emit({Code::jump, 0, 0, 0, start});
    for (const int exit : exits) land(exit);
    if (kind != 1) return;
    plain(1);
    emit({Code::store, 0, spin_lock, 0});
  }

  std::mt19937 random_;
  bool weak_;
  Thread* code_ = nullptr;
};

// With a `bound`, executions in which the thread jumps back more often are excluded, so its loop is no wait.
inline std::string function_for(const Thread& thread, const std::string& name, int number, int bound) {
  constexpr std::array statements{
      "{0} = __c11_atomic_load(x + {1}, {5});",
      "__c11_atomic_store(x + {1}, {2}, {5});",
      "__c11_atomic_store(x + {1}, {0}, {5});",
      "{0} = __c11_atomic_exchange(x + {1}, {2}, {5});",
      "{0} = __c11_atomic_fetch_add(x + {1}, {2}, {5});",
      "{{ int e = {0}; r3 = __c11_atomic_compare_exchange_{4}(x + {1}, &e, (e + 1) % 3, {5}, {6}); {0} = e; }}",
      "{0} = ({0} + 1) % 3;",
      "pthread_mutex_lock(&m);",
      "r3 = pthread_mutex_trylock(&m) == 0;",
      "pthread_mutex_unlock(&m);",
      "{0} = guarded;",
      "guarded = {2};",
      "(void)loose;",
      "loose = 1;",
      "__c11_atomic_thread_fence({5});",
      "if ({0} == {2}) goto l{3};",
      "if ({0} != {2}) goto l{3};",
      "goto l{3};"};
  std::string text = "static void* " + name + "(void* unused) {\nint r0 = 0, r1 = 0, r3 = 0, rounds = 0;\n";
  for (std::size_t at = 0; at < thread.size(); ++at) {
    const Instruction& step = thread[at];
    const std::string reg = step.reg == 2 ? fmt::format("r2[{}]", number) : fmt::format("r{}", step.reg);
    text += fmt::format("l{}: ", at);
    if (step.code == Code::jump && bound != 0) text += fmt::format("__ordo_assume(++rounds <= {}); ", bound);
    text += fmt::format(fmt::runtime(statements[static_cast<int>(step.code)]), reg, step.atomic, step.constant,
                        step.target, step.constant == 1 ? "weak" : "strong", step.order, step.failure_order) +
            "\n";
  }
  return text + fmt::format("l{}: results[{}] = r0;\nreturn 0;\n}}\n", thread.size(), number);
}

// A model that runs the program whose index is its argument.
inline std::string source_for(const std::vector<Program>& programs, int bound) {
  std::string text =
      "#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\nvoid __ordo_assume(int);\n"
      "_Atomic int x[4];\nint guarded, r2[3], results[3];\nvolatile int loose;\npthread_mutex_t m;\n";
  std::string table;
  for (std::size_t index = 0; index < programs.size(); ++index) {
    for (int number = 0; number < threads; ++number) {
      const std::string name = fmt::format("t{}_{}", index, number);
      text += function_for(programs[index][number], name, number, bound);
      table += name + ", ";
    }
  }
  return text + "void* (*const bodies[])(void*) = {" + table + R"(};
int main(int count, char** arguments) {
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(threads + i, 0, bodies[3 * atoi(arguments[1]) + i], 0);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], 0);
  printf("%d %d %d %d %d %d %d %d", results[0], r2[0], results[1], r2[1], results[2], r2[2], x[0], x[1]);
}
)";
}

}  // namespace looping
