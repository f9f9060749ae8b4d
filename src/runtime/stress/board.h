// The memory that a stressed program shares with ordo.
//
// The program starts as a server, before any of its own code. For each byte on the `orders` pipe it forks one round,
// and answers with the round's wait status. A round that finds a failure writes it here and exits at once.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>

namespace ordo::stress {

inline constexpr int board_descriptor = 3;
inline constexpr int orders_descriptor = 4;
inline constexpr int answers_descriptor = 5;

// Asks a thread to write its `ThreadRecord::stack`.
inline constexpr int stack_signal = 63;

// Return addresses, innermost first, up to the first null.
using Stack = void* [48];

struct alignas(64) ThreadRecord {
  std::atomic<pid_t> id;
  std::atomic<std::uint64_t> operations;  // Atomic operations and calls that lock or wait.
  std::atomic<std::uint64_t> changes;     // Those that may be progress: all but reads, and writes of the same value.
  std::atomic<bool> has_stack;
  Stack stack;
};

enum class Found : std::uint8_t { nothing, report, assertion, test, signal, double_free, leak };

struct Access {
  int thread;
  int writes;
  int atomic;
  Stack stack;
};

struct Finding {
  std::atomic<Found> what;
  int number;         // The signal, or the bytes leaked.
  void* address;      // Of the memory, if any.
  char text[4096];    // ThreadSanitizer's name for its report, or an assertion's message.
  int accesses;       // How many of the next are filled in.
  Access access[2];   // The later one first.
  Access allocation;  // Of the heap block at `address`; its stack is empty if there is none.
};

struct Board {
  static constexpr unsigned records = 1024;

  // Set by ordo before each round.
  std::uint32_t seed;
  bool allow_leaks;

  std::atomic<pid_t> round;
  std::atomic<unsigned> threads;  // Started so far, the main one included.
  Finding finding;
  ThreadRecord record[records];  // By thread number, modulo `records`.

  unsigned records_in_use() const { return threads < records ? threads.load() : records; }
};

}  // namespace ordo::stress
