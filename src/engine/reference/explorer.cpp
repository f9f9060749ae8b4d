// The engine's side of the differential test: it plays the runtime's part for a `Program`.
#include <stdexcept>

#include "engine/exhaustive/exhaustive.h"
#include "engine/reference/machine.h"

namespace ordo::reference {

namespace {

using namespace engine;

class Run {
 public:
  Run(const Program& program, Behaviour& behaviour)
      : machines_(program.begin(), program.end()), behaviour_(behaviour), pending_(program.size() + 1) {}

  // Thread 0 spawns the program's threads, joins them, and finishes.
  bool play(Engine& engine) {
    const Value count = machines_.size();
    Value main_steps = 0;
    pending_[0] = {.action = Action::spawn};
    for (ThreadId thread = 0; const Step* step = engine.step(thread, pending_[thread]);) {
      thread = step->thread;
      // A token may name other ids, which this driver has no use for.
      if (thread == 0 && main_steps < count && step->value != main_steps + 1) return false;
      if (thread != 0) {
        resume(*step);
      } else if (++main_steps >= count) {
        pending_[0] = {.action = main_steps == 2 * count ? Action::finish : Action::join,
                       .operand = main_steps - count + 1};
      }
    }
    return true;
  }

  std::string history() const {
    std::string text;
    for (const Machine& machine : machines_) text += machine.history() + "| ";
    return text;
  }

 private:
  struct Access {
    ThreadId thread;
    Time time;
    const Instruction* instruction;
  };

  void resume(const Step& step) {
    Machine& machine = machines_[step.thread - 1];
    int round = 0;
    if (step.clock[step.thread] > 1) {
      const std::string source = step.source.time == 0 ? "start" : names_[{step.source.thread, step.source.time}];
      names_[{step.thread, step.clock[step.thread]}] = std::to_string(step.thread - 1) + "." + machine.place();
      round = machine.advance(step.value, step.wrote, source);
    }
    for (; const Instruction* access = machine.plain_access(); machine.advance()) {
      for (const Access& other : accesses_) {
        const bool writes = access->code == Code::write_plain || other.instruction->code == Code::write_plain;
        behaviour_.races |= writes && other.instruction->location == access->location && other.thread != step.thread &&
                            step.clock[other.thread] <= other.time;
      }
      accesses_.push_back({step.thread, step.clock[step.thread], access});
    }
    pending_[step.thread] = machine.done() ? Operation{.action = Action::finish} : machine.operation();
    // Some loops do without the short cut, as one that sleeps does.
    pending_[step.thread].cycle = {.length = static_cast<std::uint16_t>(round), .resumable = step.thread != 2};
  }

  std::vector<Machine> machines_;
  Behaviour& behaviour_;
  std::vector<Operation> pending_;
  std::map<std::pair<ThreadId, Time>, std::string> names_;
  std::vector<Access> accesses_;
};

std::pair<Ending, std::string> follow(const Program& program, std::vector<Move> moves) {
  Pass pass;
  Behaviour ignored;
  Exhaustive engine({.replay = std::move(moves)}, pass);
  std::string history;
  while (engine.begin()) {
    Run run(program, ignored);
    if (!run.play(engine)) return {Ending::impossible, ""};
    history = run.history();
  }
  return {engine.ending(), history};
}

}  // namespace

std::optional<std::string> replay(const Program& program, std::string_view token) {
  const std::optional<std::vector<Move>> moves = parse_token(token);
  if (!moves) return std::nullopt;
  const auto [ending, history] = follow(program, *moves);
  return ending == Ending::complete ? std::optional(history) : std::nullopt;
}

Behaviour explore(const Program& program, int shards) {
  Behaviour behaviour;
  for (int shard = 0; shard < shards; ++shard) {
    Pass pass;
    Exhaustive engine({.shard = shard, .shards = shards, .replay = {}}, pass);
    for (int count = 0; engine.begin(); ++count) {
      Run run(program, behaviour);
      run.play(engine);
      if (engine.ending() == Ending::abandoned) continue;
      if (engine.ending() > Ending::livelock) throw std::logic_error("the search was cut short");
      if (engine.ending() != Ending::complete) {
        behaviour.gets_stuck = true;
      } else if (engine.owns_execution()) {
        ++behaviour.executions[run.history()];
      }
      if (count % 8 == 1 &&
          follow(program, parse_token(engine.token()).value()) != std::pair(engine.ending(), run.history())) {
        throw std::logic_error("the token " + engine.token() + " replays differently");
      }
    }
  }
  return behaviour;
}

}  // namespace ordo::reference
