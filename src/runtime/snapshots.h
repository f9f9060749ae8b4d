// Copies of a running model, one for each of the engine's marks, so that an execution need not repeat all that it has
// in common with the one before.
//
// Compiled libraries write to the model's memory unseen, so a snapshot has all of that which is in use: the stacks, the
// heaps and the globals that were touched. One is taken only when the work that it saves outweighs its size, which also
// bounds their memory by that of one execution's work.
//
// The runtime's own heap is not copied, so code on a model's fiber must keep no pointer into it across an operation.
#pragma once

#include <array>
#include <deque>
#include <limits>

#include "runtime/execution.h"

namespace ordo::runtime {

class Snapshots {
 public:
  // Called at each operation.
  bool is_due() { return (operations_ += operation_work) + other_work() >= due_; }
  // None is due for the rest of the execution.
  void put_off() { due_ = std::numeric_limits<std::int64_t>::max(); }

  // Both need every thread to be parked. `go_back` keeps the first `count` snapshots and restores the last of them. If
  // there is none, it only clears the globals and their accesses, and returns false.
  void take();
  bool go_back(std::size_t count);

 private:
  // Work is counted in first accesses to a word.
  static constexpr std::int64_t operation_work = 4;

  struct Range {
    char* address;
    std::size_t size;
  };

  struct Snapshot {
    ExecutionState state;
    Shadow::Mark shadow;
    std::size_t output = 0, plain_output = 0;
    std::uint64_t detached = 0;
    std::uint64_t changed_threads = 0;  // Since the snapshot before.
    std::deque<Thread> own_threads;     // Copies of those, and spares.
    std::array<const Thread*, engine::max_threads> threads{};
    std::vector<Range> ranges;
    std::vector<char> bytes;
    std::vector<std::uint64_t> globals;  // As `Shadow::touched_image()`.
    std::int64_t cost = 0;
  };

  static std::int64_t other_work() { return static_cast<std::int64_t>(run.shadow->changes()) - run.rounds_left; }
  void save_threads(Snapshot& snapshot);
  static void save_memory(Snapshot& snapshot);

  std::deque<Snapshot> snapshots_;  // The first `count_`, and spares.
  std::size_t count_ = 0;
  std::int64_t operations_ = 0;
  std::int64_t due_ = 0;
};

}  // namespace ordo::runtime
