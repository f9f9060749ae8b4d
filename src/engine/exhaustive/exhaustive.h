// The engine that reaches every consistent execution of a program, each once.
//
// It keeps one execution graph. For each branch of the search it edits the graph, has the program replay it from the
// last mark before the edit, and then adds the program's further operations one by one, leaving a branch behind for
// every other way to add each.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "engine/engine.h"
#include "engine/exhaustive/branches.h"
#include "engine/exhaustive/cycles.h"
#include "engine/exhaustive/graph.h"
#include "engine/exhaustive/seq_cst.h"
#include "engine/exhaustive/token.h"

namespace ordo::engine {

// What the processes of one pass over the executions have in common. It may lie in shared memory.
class Pass {
 public:
  explicit Pass(Allowance allowance = {}) : allowance_(allowance) {}

  const Allowance& allowance() const { return allowance_; }
  // Once the pass is over: the allowance to search again with, unless it missed nothing.
  std::optional<Allowance> wider_allowance() const;
  // Whether the answer to that depends on executions which another shard may have.
  bool needs_whole_view() const { return cut_loud_round_ || tried_lock() || exposed_store_ || cut_echoes_ != 0; }
  bool tried_lock() const { return tried_locks_ != 0; }

 private:
  friend class Exhaustive;

  // A thread's id must not depend on the schedule, since its addresses follow from it. 0 if there is none left.
  ThreadId child(ThreadId parent, int number);

  static void note(std::atomic<std::uint64_t>& set, std::uint64_t bits) {
    if ((bits & ~set) != 0) set |= bits;
  }

  Allowance allowance_;
  std::atomic<bool> cut_loud_round_ = false;
  std::atomic<std::uint64_t> cut_locks_ = 0;
  std::atomic<std::uint64_t> tried_locks_ = 0;
  std::atomic<std::uint64_t> cut_echoes_ = 0;
  std::atomic<std::uint64_t> overwritten_ = 0;  // Where a write comes straight after another thread's store.
  std::atomic<bool> cut_store_round_ = false;
  std::atomic<bool> exposed_store_ = false;
  std::atomic<int> rounds_needed_ = 0;
  std::array<std::atomic<std::uint16_t>, max_threads> origins_{};  // By id: its parent and number, plus 1.
};

struct ExhaustiveOptions {
  int max_steps = 10'000;
  // If not 0, a thread stops after so many, and the others go on. Such an execution ends as `too_long`.
  int max_steps_of_thread = 0;
  int shard = 0;
  int shards = 1;
  std::optional<std::vector<Move>> replay;  // Runs only the execution that begins like this.
};

class Exhaustive final : public Engine {
 public:
  Exhaustive(ExhaustiveOptions options, Pass& pass);

  bool begin() override;
  const Step* step(ThreadId thread, const Operation& operation) override;
  bool mark() override;
  std::size_t marks() const override { return marks_.size(); }
  std::span<const Gap> open_gaps() override;
  Ending ending() const override { return ending_; }
  std::string token() const override;

  // In the order found. Those that the present execution added are at the end.
  const std::vector<LoadBuffering>& load_buffering() const { return load_buffering_; }
  // Whether the present execution is this shard's to count.
  bool owns_execution() const { return branches_.owns_execution(); }
  // Whether the present execution stopped a thread in a loop that others can see.
  bool cut_loud_round() const { return cut_loud_round_; }

  // Whether the present execution shows that ordering twins' first updates may lose others.
  bool breaks_symmetry() const;

  // Between executions, two copies of the engine can share what is left: each keeps part 0 or part 1.
  bool can_split() const { return !again_ && branches_.can_split(); }
  void keep_part(int part) { branches_.keep_part(part); }
  double share_left() const { return branches_.share_left(); }

 private:
  struct Mark {
    std::uint64_t version;
    EventId replayed;
    std::uint32_t places;  // Where its threads begin in `marked_places_`.
  };
  // A thread at a mark. `pending` can be read only once the program is back there, hence the two copies from it.
  struct Place {
    const Operation* pending;
    Time time;
    Cycle cycle;
    Action action;
    ThreadId thread;
  };

  // exhaustive.cpp: replaying the trail, and choosing the thread that extends it.
  void rewind();
  const Step* next_step();
  const Step* step_for(EventId id);
  bool extend();
  bool follow(Move move);
  bool stop_long_threads();
  bool ready(ThreadId thread);
  bool has_untried_write(ThreadId thread);
  int pending_location(ThreadId thread);
  bool end(Ending ending);
  void note_what_loops_need();

  // branching.cpp: the ways to add an event. Each returns false if the graph has become a dead end.
  Decision decide(ThreadId thread, const Operation& operation, Kind kind);
  bool add(ThreadId thread);
  bool add_read(ThreadId thread);
  bool add_store(ThreadId thread);
  bool add_update_write(ThreadId thread);
  bool add_first_of(Decision decision);
  bool add_sibling(EventId at);
  bool add_branch(const Branch& branch, Decision decision);
  bool revisit(EventId read);
  bool add_revisit(const Decision& write, Decision read, bool spurious);
  bool settle(EventId first_new);
  void note_overwritten(const Event& write);
  void push(const Branch& branch);
  void push_revisits();
  void list_places(const Decision& write);

  // waiting.cpp: what to do when a thread comes round to the same state.
  bool stops_in_cycle(ThreadId thread, Action action, Cycle cycle);
  bool retract_round(ThreadId thread, Cycle cycle);

  // gaps.cpp: the accesses that are lost with those rounds.
  bool has_kept_round_before(const Round& round) const;

  ExhaustiveOptions options_;
  Pass& pass_;
  Graph graph_;
  Branches branches_;
  SeqCstAxiom seq_cst_;
  std::vector<LoadBuffering> load_buffering_;
  bool again_ = true;  // The next execution replays the graph as it stands.
  std::size_t moves_made_ = 0;
  bool followed_ = false;  // Some operation has had to follow a twin's.

  std::vector<Mark> marks_;
  std::vector<Place> marked_places_;

  // The present execution.
  EventId replayed_ = 0;
  bool extended_ = false;  // It has gone past the graph that it began with.
  std::array<Time, max_threads> time_{};
  std::array<const Operation*, max_threads> pending_{};
  std::array<int, max_threads> pending_location_{};
  std::uint64_t stopped_ = 0;    // Threads that have made all the rounds they are allowed.
  std::uint64_t retracted_ = 0;  // Threads whose next step replaces their last.
  bool cut_loud_round_ = false;
  Step step_;
  Ending ending_ = Ending::complete;

  // Scratch space.
  std::vector<Branch> ways_;
  std::vector<EventId> reads_;
  std::vector<Decision> kept_;
  std::vector<Gap> gaps_;
};

}  // namespace ordo::engine
