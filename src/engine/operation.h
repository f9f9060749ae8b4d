// Everything that a thread can ask of an engine. The runtime reduces locks, waits and library calls to these.
#pragma once

#include <cstdint>

#include "engine/order.h"

namespace ordo::engine {

using ThreadId = std::uint8_t;
using Value = std::uint64_t;

inline constexpr int max_threads = 64;

enum class Action : std::uint8_t {
  load,
  store,   // Writes `operand`.
  update,  // Read-modify-write; only a read, with `failure_order`, where the guard rejects the value.
  fence,
  spawn,    // Yields the id of a new thread, which the engine starts with a step of its own.
  start,    // A thread's first step. Never announced.
  finish,   // The thread is never resumed. A non-zero `operand` means that the process exits with it.
  join,     // Waits for thread `operand` to finish.
  choose,   // Yields any number below `operand`.
  discard,  // The execution is of no interest (a failed assumption). The thread is never resumed.
  covered,  // Another execution shows all that this thread can go on to do: resume it or treat as `discard`.
  // With a `cycle`, that holds only if no other thread can tell that the cycle took place.
  stall,  // The thread loops for ever without another operation. It is never resumed.
};

enum class Update : std::uint8_t { exchange, add, bit_and, bit_or, bit_xor, nand, min, max, umin, umax };

// A condition on the value read. The default accepts everything.
struct Guard {
  Value mask = 0;
  Value value = 0;
  bool equal = true;

  constexpr bool accepts(Value seen) const { return ((seen & mask) == value) == equal; }
};

// Set on an operation when its thread is in exactly the state that it was in `length` operations ago.
struct Cycle {
  static constexpr int tails = (1 << 12) - 1;

  std::uint16_t length = 0;
  bool visible : 1 = false;     // Plain data was different at one of the cycle's writes.
  bool resumable : 1 = false;   // Forgetting the cycle leaves nothing behind, so the engine may answer afresh.
  bool sleeps : 1 = false;      // The cycle is a library's wait: never leaving it is a deadlock, not a livelock.
  bool avoidable : 1 = false;   // It has a timed wait that did not time out.
  std::uint16_t tail : 12 = 0;  // Names the plain accesses after its last read, if it has any of its own.
};

struct Operation {
  Action action = Action::fence;
  Order order = Order::relaxed;
  Order failure_order = Order::relaxed;
  Update update = Update::exchange;
  std::uint8_t size = 8;  // Of the value, in bytes.
  // Load, update: wait until the guard accepts. Choose: 0 is a timeout, which the thread cannot avoid.
  bool blocking : 1 = false;
  bool weak : 1 = false;      // The update may fail although the guard accepts.
  bool lock : 1 = false;      // Acts on a mutex, whose state only a failed try-lock can observe.
  bool optional : 1 = false;  // A blocking operation that would time out: waiting for ever is no deadlock.
  bool repeated : 1 = false;  // A store that every round of its loop makes, the last round too.
  // For the exhaustive engine, a twin of this thread, or 0. Spawn: the new thread starts with the clock that the twin
  // started with. Update: it comes after the twin's first write, which is to the same location.
  ThreadId follows = 0;
  std::uint8_t gap = 0;  // If rounds of a loop may be left out just before it, a name for that place below 255.
  Cycle cycle{};
  std::uint32_t site = 0;  // The runtime's number for the source position; 0 inside a library.
  Value location = 0;      // Names one atomic object; the same object has the same name in every execution.
  Value initial = 0;       // The object's value before any atomic write.
  Value operand = 0;
  Guard guard{};
  // Bit k: the operation carries a dependency from the thread's k-th read with consume order.
  std::uint64_t dependencies = 0;

  // What an update writes after it has read `old`.
  constexpr Value apply(Value old) const {
    const int unused = 64 - 8 * size;
    const auto as_signed = [unused](Value v) { return static_cast<std::int64_t>(v << unused); };
    Value result = operand;
    switch (update) {
      case Update::exchange:
        break;
      case Update::add:
        result = old + operand;
        break;
      case Update::bit_and:
        result = old & operand;
        break;
      case Update::bit_or:
        result = old | operand;
        break;
      case Update::bit_xor:
        result = old ^ operand;
        break;
      case Update::nand:
        result = ~(old & operand);
        break;
      case Update::min:
        result = as_signed(old) < as_signed(operand) ? old : operand;
        break;
      case Update::max:
        result = as_signed(old) > as_signed(operand) ? old : operand;
        break;
      case Update::umin:
        result = old < operand ? old : operand;
        break;
      case Update::umax:
        result = old > operand ? old : operand;
        break;
    }
    return result << unused >> unused;
  }
};

}  // namespace ordo::engine
