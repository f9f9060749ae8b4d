// Replays one counterexample under stronger and stronger orders, to find the strongest that it still refutes.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "audit/hitting_set.h"
#include "runtime/search.h"

namespace ordo::audit {

class CeilingFinder {
 public:
  using Test = std::function<bool(const Orders&)>;

  // `choices` are each site's orders, cheapest first; the last is at least as strong as the others.
  CeilingFinder(const std::vector<Site>& sites, const std::vector<std::vector<Order>>& choices);

  // Assignments that are refuted, and would not be with any one order stronger. At least one is above `candidate`;
  // there are none if that is not refuted. One execution often shows many faults, and each costs a few tests.
  std::vector<Assignment> above(const Assignment& candidate, const Test& refutes);

 private:
  using Numbers = std::span<const std::size_t>;

  std::vector<Assignment> between(const Assignment& floor, const Assignment& top);
  void set(const Assignment& assignment);
  void set(std::size_t site, Order order);
  void raise(Numbers sites);
  void lower(Numbers sites);
  bool is_refuted() const { return (*refutes_)(orders_); }
  void split(Numbers low);
  void grow(Numbers low);

  const std::vector<Site>& sites_;
  const std::vector<std::vector<Order>>& choices_;
  // The assignment under test, in both forms. Changing it costs only the sites that change.
  Assignment current_;
  Orders orders_;
  const Assignment* floor_ = nullptr;
  const Assignment* top_ = nullptr;
  const Test* refutes_ = nullptr;
  std::vector<Assignment> found_;
};

}  // namespace ordo::audit
