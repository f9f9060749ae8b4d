// Finds the cheapest orders that no known counterexample rules out: a weighted hitting set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/result.h"

namespace ordo::audit {

// An order for each site, by the site's number.
using Assignment = std::vector<Order>;

class HittingSet {
 public:
  // Adds the next site. All sites come before the first `rule_out`.
  void add_site(SiteOperation operation, const std::vector<Order>& choices);

  // Rules out `ceiling` and everything that is nowhere stronger.
  void rule_out(const Assignment& ceiling);

  // Ties go by a fixed total order, so the answer depends on what is ruled out and not on how it was learnt.
  // A tangle of clauses that would take more than about a second gets a good answer, not the cheapest.
  std::optional<Assignment> cheapest() const;

 private:
  using OrderSet = std::uint8_t;  // A bit for each order; the lowest is the cheapest.
  struct Literal {
    std::size_t site;
    OrderSet orders;
  };
  using Clause = std::vector<Literal>;  // Some site takes one of its literal's orders.
  class Solver;

  std::vector<SiteOperation> operations_;
  std::vector<OrderSet> choices_;
  std::vector<Clause> clauses_;
};

}  // namespace ordo::audit
