// Few sites matter to any one fault, so they are tested by halves.
#include "audit/ceilings.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

namespace ordo::audit {
namespace {

auto halves_of(std::span<const std::size_t> all) {
  return std::array{all.first(all.size() / 2), all.subspan(all.size() / 2)};
}

}  // namespace

CeilingFinder::CeilingFinder(const std::vector<Site>& sites, const std::vector<std::vector<Order>>& choices)
    : sites_(sites), choices_(choices) {
  for (const Site& site : sites) current_.push_back(site.order);
}

// A replay costs several times as much with seq_cst, and few faults need it to be ruled out. So the sites at fault are
// found with the others just short of it, which one more test confirms.
std::vector<Assignment> CeilingFinder::above(const Assignment& candidate, const Test& refutes) {
  refutes_ = &refutes;
  set(candidate);
  if (!is_refuted()) return {};
  Assignment strongest;
  Assignment moderate;
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    const std::vector<Order>& choices = choices_[site];
    strongest.push_back(choices.back());
    moderate.push_back(choices.back() == Order::seq_cst && candidate[site] != Order::seq_cst ? choices.end()[-2]
                                                                                             : choices.back());
  }
  if (moderate == strongest) return between(candidate, strongest);

  std::vector<Assignment> ceilings;
  for (const Assignment& rough : between(candidate, moderate)) {
    Assignment lifted = rough;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      if (rough[site] == moderate[site]) lifted[site] = strongest[site];
    }
    set(lifted);
    if (is_refuted()) {
      ceilings.push_back(std::move(lifted));
    } else {
      std::ranges::move(between(rough, strongest), std::back_inserter(ceilings));
    }
  }
  return ceilings;
}

// `floor` is refuted.
std::vector<Assignment> CeilingFinder::between(const Assignment& floor, const Assignment& top) {
  floor_ = &floor;
  top_ = &top;
  std::vector<std::size_t> low;
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    if (floor[site] != top[site]) low.push_back(site);
  }
  set(top);
  if (low.empty() || is_refuted()) return {top};
  split(low);
  return std::exchange(found_, {});
}

// With only the sites in `low` lowered, the orders are refuted. All are at the top before and after.
void CeilingFinder::split(Numbers low) {
  const std::size_t known = found_.size();
  for (const Numbers half : halves_of(low)) {
    if (low.size() == 1) break;
    lower(half);
    const bool is_enough = is_refuted();
    raise(half);
    if (is_enough) split(half);
  }
  if (found_.size() > known) return;
  lower(low);
  grow(low);
  found_.push_back(current_);
  raise(low);
}

// Strengthens the sites as far as the orders stay refuted. They do not with all of them at the top.
void CeilingFinder::grow(Numbers low) {
  if (low.size() > 1) {
    for (const Numbers half : halves_of(low)) {
      raise(half);
      if (is_refuted()) continue;
      lower(half);
      grow(half);
    }
    return;
  }
  const std::size_t site = low.front();
  const Order floor = (*floor_)[site];
  for (auto order = std::ranges::find(choices_[site], (*top_)[site]); *--order != floor;) {
    if (!at_least(*order, floor)) continue;
    set(site, *order);
    if (is_refuted()) return;
  }
  set(site, floor);
}

void CeilingFinder::raise(Numbers sites) {
  for (const std::size_t site : sites) set(site, (*top_)[site]);
}

void CeilingFinder::lower(Numbers sites) {
  for (const std::size_t site : sites) set(site, (*floor_)[site]);
}

void CeilingFinder::set(const Assignment& assignment) {
  for (std::size_t site = 0; site < sites_.size(); ++site) set(site, assignment[site]);
}

void CeilingFinder::set(std::size_t site, Order order) {
  if (std::exchange(current_[site], order) == order) return;
  if (order == sites_[site].order) {
    orders_.erase(sites_[site]);
  } else {
    orders_[sites_[site]] = order;
  }
}

}  // namespace ordo::audit
