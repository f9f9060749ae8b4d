// Lets loads see older values where the memory model allows it, although the processor would not show them.
//
// In a round with stale loads, atomic operations take turns under one lock. Each atomic keeps its last few stores,
// and each thread a vector of times: what the threads of each group did up to then, it has seen. Whatever is not
// known exactly counts as seen, so a load never gives a value that C++ forbids.
#pragma once

#include <cstddef>

#include "engine/order.h"

namespace ordo::stress {

// After anything, other than an atomic operation, that may have synchronised the thread with another.
void see_everything();

void stale_fence(Order order);

// Brackets one atomic operation. It does nothing in a round without stale loads.
class History {
 public:
  using Value = unsigned __int128;

  History(const volatile void* address, std::size_t size);
  ~History();
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  // `latest` is what memory held just before the operation. Returns what a load sees.
  Value load(Value latest, Order order, bool may_be_stale);
  void store(Value latest, Value value, Order order, bool continues_sequence);

  struct Atomic;

 private:
  void catch_up(Value latest);

  const volatile void* address_;
  std::size_t size_;
  Atomic* atomic_ = nullptr;
};

}  // namespace ordo::stress
