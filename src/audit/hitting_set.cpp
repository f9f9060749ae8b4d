// Branch and bound, on each group of clauses that shares no site with the rest.
#include "audit/hitting_set.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "audit/lattice.h"

namespace ordo::audit {
namespace {

Order lowest(unsigned orders) { return static_cast<Order>(std::countr_zero(orders)); }

}  // namespace

// A node of the search is a set of open orders for each site; it stands for the cheapest of each set.
class HittingSet::Solver {
 public:
  Solver(const HittingSet& problem, std::vector<const Clause*> clauses, std::vector<OrderSet>& open)
      : problem_(problem), clauses_(std::move(clauses)), open_(open) {}

  // Narrows the open orders to the best answer.
  bool solve() {
    branch(0);
    if (best_.empty()) return false;
    open_ = best_;
    return true;
  }

 private:
  static constexpr std::int64_t impossible = std::numeric_limits<std::int64_t>::max();

  // The processors' cost, then the weaker order, then the stronger order at the earlier site.
  std::int64_t weight(std::size_t site, OrderSet orders) const {
    const Order order = lowest(orders);
    return (std::int64_t{cost(problem_.operations_[site], order)} << 40) +
           static_cast<std::int64_t>(order) * static_cast<std::int64_t>((1 << 20) + site);
  }

  std::int64_t price(const Literal& literal) const {
    const OrderSet left = open_[literal.site] & literal.orders;
    return left ? weight(literal.site, left) - weight(literal.site, open_[literal.site]) : impossible;
  }

  void branch(std::int64_t spent) {
    const Clause* tightest = nullptr;
    std::size_t fewest_ways = 0;
    std::int64_t bound = spent;  // Unmet clauses with no site in common must each be paid for.
    std::vector<bool> counted(open_.size());
    for (const Clause* clause : clauses_) {
      std::int64_t least = impossible;
      std::size_t ways = 0;
      bool overlaps = false;
      for (const Literal& literal : *clause) {
        const std::int64_t amount = price(literal);
        if (amount == impossible) continue;
        least = std::min(least, amount);
        overlaps = overlaps || counted[literal.site];
        ++ways;
      }
      if (least == impossible) return;
      if (least == 0) continue;
      if (!tightest || ways < fewest_ways) std::tie(tightest, fewest_ways) = std::pair(clause, ways);
      if (overlaps) continue;
      bound += least;
      for (const Literal& literal : *clause) counted[literal.site] = true;
    }
    if (bound > best_cost_) return;
    if (!tightest) return keep_if_best(spent);

    Clause ways = *tightest;
    std::ranges::sort(ways, {}, [&](const Literal& literal) { return price(literal); });
    const std::vector<OrderSet> before = open_;
    for (const Literal& literal : ways) {
      const std::int64_t amount = price(literal);
      if (amount == impossible) break;
      open_[literal.site] &= literal.orders;
      branch(spent + amount);
      open_[literal.site] = before[literal.site] & ~literal.orders;
    }
    open_ = before;
  }

  void keep_if_best(std::int64_t spent) {
    if (spent == best_cost_ && !std::ranges::lexicographical_compare(open_, best_, {}, lowest, lowest)) return;
    best_cost_ = spent;
    best_ = open_;
  }

  const HittingSet& problem_;
  std::vector<const Clause*> clauses_;
  std::vector<OrderSet>& open_;
  std::vector<OrderSet> best_;
  std::int64_t best_cost_ = impossible;
};

void HittingSet::add_site(SiteOperation operation, const std::vector<Order>& choices) {
  operations_.push_back(operation);
  choices_.push_back(0);
  for (const Order order : choices) choices_.back() |= 1 << static_cast<int>(order);
}

void HittingSet::rule_out(const Assignment& ceiling) {
  Clause clause;
  for (std::size_t site = 0; site < choices_.size(); ++site) {
    OrderSet escapes = 0;
    for (unsigned left = choices_[site]; left; left &= left - 1) {
      if (!at_least(ceiling[site], lowest(left))) escapes |= left & -left;
    }
    if (escapes) clause.push_back({site, escapes});
  }
  clauses_.push_back(std::move(clause));
}

std::optional<Assignment> HittingSet::cheapest() const {
  std::vector<OrderSet> open = choices_;
  for (const Clause& clause : clauses_) {
    if (clause.empty() || (clause.size() == 1 && !(open[clause[0].site] &= clause[0].orders))) return std::nullopt;
  }

  std::vector<std::size_t> leader(open.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto group_of = [&](std::size_t site) {
    while (leader[site] != site) site = leader[site] = leader[leader[site]];
    return site;
  };
  std::vector<const Clause*> undecided;
  for (const Clause& clause : clauses_) {
    if (std::ranges::any_of(clause, [&](const Literal& way) { return !(open[way.site] & ~way.orders); })) continue;
    undecided.push_back(&clause);
    for (const Literal& literal : clause) leader[group_of(literal.site)] = group_of(clause[0].site);
  }
  std::map<std::size_t, std::vector<const Clause*>> groups;
  for (const Clause* clause : undecided) groups[group_of(clause->front().site)].push_back(clause);
  for (auto& [group, clauses] : groups) {
    if (!Solver(*this, std::move(clauses), open).solve()) return std::nullopt;
  }

  Assignment answer(open.size());
  std::ranges::transform(open, answer.begin(), lowest);
  return answer;
}

}  // namespace ordo::audit
