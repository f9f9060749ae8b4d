// One thread of the model. It runs on a fiber, and everything here starts afresh in each execution.
#pragma once

#include <array>
#include <boost/context/detail/fcontext.hpp>

#include "runtime/loops.h"
#include "runtime/touches.h"

namespace ordo::runtime {

struct Callback {
  void (*function)(void*) = nullptr;
  void* argument = nullptr;
};

struct Block {
  enum class State : std::uint8_t { live, freed, thread_local_data, reachable };

  Address address;
  std::size_t size;
  const abi::Site* site;
  State state;
};

struct HeldLock {
  Address address;
  std::uint32_t taken_at;  // As `LoopWatch::operations()`.
  std::uint32_t depth;
  bool shared;
};

// The C++ library's per-thread exception state, as the Itanium ABI lays it out.
struct ExceptionState {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

struct Thread {
  std::uint64_t bit() const { return std::uint64_t{1} << id; }

  ThreadId id = 0;
  bool finished = false;
  bool returned = false;  // It has finished, and no variable is left on its stack.
  bool detached = false;
  bool backing_off = false;  // std::lock has failed to get all its mutexes.
  // The depth of a loop in which this thread was woken, and is of interest only if it sleeps again, or 0; see
  // library/sleepers.h.
  std::uint32_t must_sleep_in = 0;
  // Its clock entry when it finished, or began to rest on a condition variable; see rests.h.
  engine::Time rests_since = 0;
  Address rests_on = 0;
  boost::context::detail::fcontext_t context = nullptr;
  abi::Frame* frame = nullptr;
  ExceptionState exceptions;
  void* (*entry)(void*) = nullptr;
  void* argument = nullptr;
  void* result = nullptr;

  // Memory is handed out in order and reused only by rounds of a loop that leave nothing behind.
  Address heap_end = 0;
  HostVector<Block> blocks;
  HostVector<std::pair<const void*, void*>> thread_locals;
  HostVector<Callback> exit_handlers;
  HostVector<HeldLock> locks;
  HostVector<std::array<engine::Time, engine::max_threads>> consumed;  // By its consume reads, in order.

  // How much time it has let pass by each of its clock entries, and what the library's next look at the clock gives.
  HostVector<std::pair<engine::Time, std::int64_t>> elapsed;
  std::int64_t last_reading = 0;
  std::int64_t overshoot = 0;
  std::uint64_t random_state = 0;

  LoopWatch loops;
  Touches touches;
};

}  // namespace ordo::runtime
