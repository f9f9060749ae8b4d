// What the runtime needs of a search: who runs next, what each read sees, and what happens before what.
//
//   while (engine.begin()) {
//     put the program back to the last of engine.marks(), or else reset it and run thread 0 up to its first operation;
//     while (const Step* step = engine.step(thread, operation)) run step->thread up to its next operation;
//     engine.ending() says how the execution ended;
//   }
//
// The caller may stop asking for steps at any time, as it does when the program fails. A program must be
// deterministic: the same steps bring the same operations. `step` is called on the model's fibers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/operation.h"

namespace ordo::engine {

// A thread's own clock entry starts at 0 and grows with each of its steps. Whatever the thread does while that
// entry is c, its next operation included, happens before another thread's present iff that one's entry exceeds c.
using Time = std::uint32_t;

// Names a write by its thread and that thread's clock entry after the step. Time 0 is the initial value.
struct WriteId {
  ThreadId thread = 0;
  Time time = 0;
};

// Completes the operation that `thread` announced last, or starts the thread.
struct Step {
  ThreadId thread = 0;
  bool wrote = false;              // A store, or an update that succeeded.
  bool latest = false;             // That write is the last in modification order of all completed so far.
  bool retracted = false;          // The thread's resumable cycle was forgotten: this step replaces its previous one.
  bool near_gaps = false;          // `Engine::open_gaps` may have some.
  Value value = 0;                 // What was read, spawned or chosen.
  WriteId source{};                // Of a read.
  const Time* clock = nullptr;     // The thread's vector clock, `width` entries, valid until the next call.
  const Time* consumed = nullptr;  // After a read with consume order: what dependent accesses are ordered after.
  int width = 0;                   // Entries from here on are 0.
};

// A place in a thread where an execution lacks accesses that it could have had. Different places may share a name.
struct Gap {
  // Whole rounds go by `Operation::gap`, or all of a thread's by this.
  static constexpr std::uint8_t any_round = 255;
  // For what a retracted round did after its last read: either under the lock that this read took, or not.
  static constexpr std::uint16_t of_tail(std::uint16_t tail, bool locked) { return 256 + 2 * tail + locked; }

  ThreadId thread = 0;
  std::uint16_t name = 0;
};

enum class Ending : std::uint8_t {
  complete,   // Every thread finished, or the process exited and the others cannot go on.
  abandoned,  // Covered by another execution, or excluded by an assumption.
  deadlock,
  livelock,
  too_long,      // Past the limit on steps.
  endless_loop,  // Other threads can tell ever more rounds of a loop apart.
  too_many_threads,
  diverged,    // The program is not deterministic.
  impossible,  // The replayed execution is not one of this program with these orders.
};

// A read that precedes a write to its location by program order and reads-from alone, and that C++ and Arm
// would let read from it. Both are `Operation::site` numbers.
struct LoadBuffering {
  std::uint32_t read = 0;
  std::uint32_t write = 0;

  friend auto operator<=>(const LoadBuffering&, const LoadBuffering&) = default;
};

class Engine {
 public:
  virtual ~Engine() = default;

  // Prepares the next execution; false once the search is over.
  virtual bool begin() = 0;
  // `thread`, the one that ran last, announces its next operation, which stays valid until a step completes it.
  // Null ends the execution.
  virtual const Step* step(ThreadId thread, const Operation& operation) = 0;
  // Just before a step: offers to keep the program's state, so that later executions can begin with that call of
  // `step`. Once an engine has declined, it declines for the rest of the execution.
  virtual bool mark() { return false; }
  // After begin(): how many of the marks, from the oldest, this execution passes too. The others are forgotten.
  virtual std::size_t marks() const { return 0; }
  // After a step: the gaps whose accesses could race with the thread's next ones, and yet meet them in no execution.
  // Valid until the next step.
  virtual std::span<const Gap> open_gaps() { return {}; }
  virtual Ending ending() const = 0;
  // Letters, digits, dots and dashes from which the engine's factory reproduces the execution so far.
  virtual std::string token() const = 0;
};

}  // namespace ordo::engine
