// Relacy's memory model: what each read may see, and the threads' vector clocks.
#pragma once

#include <memory>

#include "engine/engine.h"
#include "engine/relacy/decisions.h"

namespace ordo::engine::relacy {

// The part of an atomic object that the engine sees. It stays in place until the next execution.
struct Object {
  Value latest = 0;
  Threads waiters = 0;  // Those whose announced operation blocks on it.
};

class Memory {
 public:
  virtual ~Memory() = default;

  virtual void begin() = 0;
  virtual Object& object(const Operation& operation) = 0;

  // Each of these completes an operation of `step.thread` and fills in what it read or wrote.
  // A `settled` thread reads the latest value and suffers no spurious failure.
  virtual void load(Object& object, const Operation& operation, bool settled, Step& step) = 0;
  virtual void store(Object& object, const Operation& operation, Step& step) = 0;
  virtual void update(Object& object, const Operation& operation, bool settled, Step& step) = 0;
  virtual void fence(ThreadId thread, Order order) = 0;

  virtual void spawn(ThreadId parent, ThreadId child) = 0;
  virtual void join(ThreadId thread, ThreadId finished) = 0;
  // Any other step, and a thread's end.
  virtual void tick(ThreadId thread) = 0;
  // Tells Relacy that the thread is waiting, so that it stops showing it values that it has already seen.
  virtual void yield(ThreadId thread) = 0;
  virtual void read_clock(ThreadId thread, Time* entries, int count) const = 0;
};

// For `decisions.width()` threads.
std::unique_ptr<Memory> make_memory(Decisions& decisions);

}  // namespace ordo::engine::relacy
