// What a search of one model found, as plain data. Only report/ turns it into text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/order.h"

namespace ordo {

// From best to worst.
enum class Verdict : std::uint8_t { verified, passed, incomplete, failed, error };

enum class FailureKind : std::uint8_t {
  data_race,
  assertion,
  deadlock,
  livelock,
  use_after_free,
  double_free,
  leak,
  uninitialized,
  crash,
};

struct Position {
  std::string file;  // Absolute.
  int line = 0;
  int column = 0;  // In bytes, from 1.

  friend auto operator<=>(const Position&, const Position&) = default;
};

struct Frame {
  Position position;
  std::string function;
};

enum class SiteOperation : std::uint8_t { load, store, update, exchange_success, exchange_failure, fence };

// One memory order outside the standard library. The two `exchange_*` operations are a compare-exchange's.
// The position is the compiler's for the operation: the member's name in `x.load()`, the operator in `x = 1` or
// `x++`, the operand in `if (x)`, the function or outermost macro in `atomic_load(&x)`.
// An order that is a parameter gives one site for each value that it takes.
struct Site {
  Position position;
  SiteOperation operation = SiteOperation::load;
  Order order = Order::seq_cst;  // As written.

  friend auto operator<=>(const Site&, const Site&) = default;
};

struct ReachedSite {
  Site site;
  std::string variable;
  bool shared = false;  // Two threads used one of the atomics that it acts on. Always true of a fence.
};

// One line of a failing execution, in an order that respects program order and reads-from.
struct TraceEvent {
  int thread = 0;
  std::vector<Frame> frames;  // The user's, innermost first. May be empty.
  // Plain: read, write, allocate, free. Atomic: load, store, update, fence.
  // Library: lock, unlock, wait, notify, spawn, start, join, finish, choose.
  std::string action;
  std::string variable;  // Or the other thread's name. May be empty.
  std::string read;      // Values as text; empty where there is none.
  std::string written;
  std::string note;  // Such as "fails spuriously" or "waits for ever".
  std::optional<Order> order;
  std::optional<int> reads_from;         // Index in the trace; an atomic read without one saw the initial value.
  std::optional<int> synchronizes_with;  // Index of the event that this one acquires from.
  bool culprit = false;                  // One of the racing pair, a stuck thread's last event, and so on.
};

struct Failure {
  FailureKind kind = FailureKind::crash;
  std::string message;               // One line, such as "data race on `payload`".
  std::string detail;                // Further lines, such as a test framework's message. May be empty.
  std::vector<Frame> frames;         // Where it happened, innermost first.
  std::vector<std::string> threads;  // Names, by `TraceEvent::thread`.
  std::vector<TraceEvent> trace;     // The events that matter.
  std::vector<std::string> notes;    // Such as the missing edge.
  std::string output;                // What the execution printed.
  std::string token;                 // For `SearchOptions::replay`.
};

// A read that C++ and Arm would let see a write which, in RC11, can only come after it.
struct LoadBufferingPair {
  Position read;
  Position write;
  std::string token;  // An execution that has the pair.
};

struct Result {
  Verdict verdict = Verdict::error;
  std::uint64_t executions = 0;  // Complete ones.
  std::uint64_t abandoned = 0;   // Started, then found to be covered by another or excluded by an assumption.
  double seconds = 0;
  std::optional<Failure> failure;
  std::string reason;                     // Of `error` and `incomplete`: one line, then perhaps a compiler's output.
  std::vector<Frame> reason_frames;       // Where, if anywhere.
  std::vector<std::string> fixed_inputs;  // Such as "std::random_device".
  std::vector<std::string> outputs;       // Sorted; only with `SearchOptions::outputs`.
  std::vector<ReachedSite> sites;         // Sorted.
  std::vector<Position> unreached;        // Atomic operations that were compiled into the model but never ran.
  std::vector<LoadBufferingPair> load_buffering;
  // An `error`: the model has a consume order and must be compiled again to follow dependencies.
  bool needs_dependencies = false;
};

}  // namespace ordo
