// Watches one round from outside, and tells when it hangs.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/result.h"
#include "runtime/stress/board.h"

namespace ordo::stress {

using Seconds = std::chrono::duration<double>;

struct Hang {
  FailureKind kind = FailureKind::deadlock;
  std::string evidence;
};

struct StuckThread {
  unsigned record = 0;
  bool asleep = false;
};

class Watchdog {
 public:
  Watchdog(Board& board, Seconds limit) : board_(board), limit_(limit) {}

  // Call it often; it looks a few times a second. `usual` is the time of the longest round that has ended.
  std::optional<Hang> check(std::optional<Seconds> usual);
  Seconds elapsed() const { return Clock::now() - started_; }

  // Has each live thread write its stack on the board.
  std::vector<StuckThread> collect_stacks();

 private:
  using Clock = std::chrono::steady_clock;

  struct Sample {
    bool asleep = false;  // On a futex, with no timeout.
    std::uint64_t operations = 0;
    std::uint64_t changes = 0;
  };
  using Samples = std::map<unsigned, Sample>;  // By record.

  // False if the program has a thread that it did not start itself.
  bool sample(Samples& samples) const;

  Board& board_;
  Seconds limit_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point looked_ = started_;
  Samples at_last_change_;
  Seconds unchanged_{};  // These count only the time that ordo itself was running.
  Seconds watched_{};
  Seconds asleep_{};
};

}  // namespace ordo::stress
