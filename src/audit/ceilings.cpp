// Few sites matter to any one fault, so they are tested by halves.
#include "audit/ceilings.h"

#include <array>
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

std::vector<Assignment> CeilingFinder::above(const Assignment& candidate, const Test& refutes) {
  candidate_ = &candidate;
  refutes_ = &refutes;
  std::vector<std::size_t> low;
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    set(site, candidate[site]);
    if (candidate[site] != choices_[site].back()) low.push_back(site);
  }
  if (!is_refuted()) return {};
  raise(low);
  if (low.empty() || is_refuted()) return {current_};
  split(low);
  return std::exchange(found_, {});
}

// With only the sites in `low` lowered, the orders are refuted. All are at their strongest before and after.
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

// Strengthens the sites as far as the orders stay refuted. They do not with all of them at their strongest.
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
  const Order floor = (*candidate_)[site];
  for (auto order = choices_[site].rbegin() + 1; *order != floor; ++order) {
    if (!at_least(*order, floor)) continue;
    set(site, *order);
    if (is_refuted()) return;
  }
  set(site, floor);
}

void CeilingFinder::raise(Numbers sites) {
  for (const std::size_t site : sites) set(site, choices_[site].back());
}

void CeilingFinder::lower(Numbers sites) {
  for (const std::size_t site : sites) set(site, (*candidate_)[site]);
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
