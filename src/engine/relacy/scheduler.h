// Relacy's three schedulers behind one interface, so that its headers and its compile-time thread count stay here.
#pragma once

#include <cstdint>
#include <memory>

#include "engine/relacy/relacy.h"

namespace ordo::engine::relacy {

// Relacy's structures are built for `narrow` threads, or for `max_threads` once a program has needed more.
inline constexpr int narrow = 8;

// Bit k stands for thread k.
using Threads = std::uint64_t;
constexpr Threads only(ThreadId thread) { return Threads{1} << thread; }

class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // Starts an execution in which thread 0 alone can run. Only the random scheduler uses `seed`.
  virtual void begin(std::uint32_t seed) = 0;
  // Ends an execution; false if a tree search has no branch left.
  virtual bool advance() = 0;
  virtual void block(ThreadId thread) = 0;
  virtual void unblock(ThreadId thread) = 0;
  // Who runs after `last`. At least one thread must be unblocked.
  virtual ThreadId pick(ThreadId last, bool yields) = 0;
  virtual unsigned below(unsigned limit) = 0;
  // Whether a tree search is still on the path that it shares with the previous execution.
  virtual bool retracing() const = 0;
};

std::unique_ptr<Scheduler> make_scheduler(RelacySearch search, int context_bound, int width);

}  // namespace ordo::engine::relacy
