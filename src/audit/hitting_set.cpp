// Branch and bound. After each choice the clauses that are left fall into groups that share no site; each group is
// solved alone, and remembered, so a long chain of clauses costs about what its links do.
#include "audit/hitting_set.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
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
  using Group = std::vector<const Clause*>;
  static constexpr std::int64_t impossible = std::numeric_limits<std::int64_t>::max();

  // What a node's cheapest orders must be raised by. Of two entries for a site, the later counts.
  struct Answer {
    std::int64_t cost = 0;
    std::vector<std::pair<std::size_t, Order>> raised;

    void add(const Answer& more) {
      cost += more.cost;
      raised.insert(raised.end(), more.raised.begin(), more.raised.end());
    }
  };

  Solver(const HittingSet& problem, std::vector<OrderSet> open)
      : problem_(problem), open_(std::move(open)), leader_(open_.size()), counted_(open_.size()) {}

  // The best answer, if it costs no more than `limit`.
  std::optional<Answer> solve(const Group& clauses, std::int64_t limit) {
    const std::vector<Group> groups = groups_of(clauses);
    std::vector<Survey> surveys;
    for (const Group& group : groups) {
      surveys.push_back(survey(group));
      if (surveys.back().bound > limit || surveys.back().bound == impossible) return std::nullopt;
      limit -= surveys.back().bound;
    }
    Answer all;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (!surveys[i].tightest) continue;
      limit += surveys[i].bound;
      const std::optional<Answer> part = recall_or_branch(groups[i], *surveys[i].tightest, limit);
      if (!part) return std::nullopt;
      limit -= part->cost;
      all.add(*part);
    }
    return all;
  }

  Assignment orders(const Answer& answer) const {
    Assignment assignment(open_.size());
    std::ranges::transform(open_, assignment.begin(), lowest);
    for (const auto& [site, order] : answer.raised) assignment[site] = order;
    return assignment;
  }

 private:
  // In literals looked at, about a second's worth. After it, no answer is improved on.
  static constexpr std::int64_t most_work = 20'000'000;

  struct Survey {
    std::int64_t bound = 0;            // Unmet clauses with no site in common must each be paid for.
    const Clause* tightest = nullptr;  // The unmet clause with the fewest ways.
  };
  struct Memory {
    std::optional<Answer> best;
    std::int64_t exceeds = -1;  // Without `best`: a limit that no answer is within.
  };

  // The processors' cost, then the weaker order, then the stronger order at the earlier site.
  std::int64_t weight(std::size_t site, OrderSet orders) const {
    const Order order = lowest(orders);
    return (std::int64_t{cost(problem_.operations_[site], order)} << 40) +
           static_cast<std::int64_t>(order) * static_cast<std::int64_t>((1 << 20) + site);
  }

  bool is_open(const Literal& literal) const { return (open_[literal.site] & literal.orders) != 0; }

  std::int64_t price(const Literal& literal) const {
    const OrderSet open = open_[literal.site];
    return is_open(literal) ? weight(literal.site, open & literal.orders) - weight(literal.site, open) : impossible;
  }

  // Leaves out the clauses that hold whatever is chosen.
  std::vector<Group> groups_of(Group clauses) {
    std::erase_if(clauses, [&](const Clause* clause) {
      work_ += std::ssize(*clause);
      return std::ranges::any_of(*clause, [&](const Literal& way) { return !(open_[way.site] & ~way.orders); });
    });
    for (const Clause* clause : clauses) {
      for (const Literal& literal : *clause) leader_[literal.site] = literal.site;
    }
    const auto leader_of = [&](std::size_t site) {
      while (leader_[site] != site) site = leader_[site] = leader_[leader_[site]];
      return site;
    };
    const auto anchor = [&](const Clause* clause) {
      const auto way = std::ranges::find_if(*clause, [&](const Literal& literal) { return is_open(literal); });
      return leader_of((way == clause->end() ? clause->front() : *way).site);
    };
    for (const Clause* clause : clauses) {
      const std::size_t first = anchor(clause);
      for (const Literal& literal : *clause) {
        if (is_open(literal)) leader_[leader_of(literal.site)] = first;
      }
    }
    std::map<std::size_t, Group> by_leader;
    for (const Clause* clause : clauses) by_leader[anchor(clause)].push_back(clause);
    std::vector<Group> groups;
    for (auto& [leader, group] : by_leader) groups.push_back(std::move(group));
    return groups;
  }

  Survey survey(const Group& group) {
    Survey found;
    std::size_t fewest_ways = 0;
    const std::uint64_t round = ++surveys_;
    for (const Clause* clause : group) {
      std::int64_t least = impossible;
      std::size_t ways = 0;
      bool overlaps = false;
      for (const Literal& literal : *clause) {
        if (!is_open(literal)) continue;
        least = std::min(least, price(literal));
        overlaps = overlaps || counted_[literal.site] == round;
        ++ways;
      }
      if (least == impossible) return {impossible};
      if (least == 0) continue;
      if (!found.tightest || ways < fewest_ways) std::tie(found.tightest, fewest_ways) = std::pair(clause, ways);
      if (overlaps) continue;
      found.bound += least;
      for (const Literal& literal : *clause) counted_[literal.site] = round;
    }
    return found;
  }

  std::optional<Answer> recall_or_branch(const Group& group, const Clause& tightest, std::int64_t limit) {
    std::vector<OrderSet> open;
    for (const Clause* clause : group) {
      for (const Literal& literal : *clause) open.push_back(is_open(literal) ? open_[literal.site] : 0);
    }
    Memory& memory = memories_[{group, std::move(open)}];
    if (!memory.best && memory.exceeds < limit) memory = {branch(group, tightest, limit), limit};
    return memory.best && memory.best->cost <= limit ? memory.best : std::nullopt;
  }

  std::optional<Answer> branch(const Group& group, Clause ways, std::int64_t limit) {
    std::ranges::sort(ways, {}, [&](const Literal& literal) { return price(literal); });
    std::vector<OrderSet> before;
    for (const Literal& literal : ways) before.push_back(open_[literal.site]);
    std::optional<Answer> best;
    for (const Literal& literal : ways) {
      const bool has_fallback = limit < impossible / 2;
      if (!is_open(literal) || price(literal) > limit || (has_fallback && work_ > most_work)) break;
      OrderSet& open = open_[literal.site];
      Answer answer{price(literal), {{literal.site, lowest(open & literal.orders)}}};
      const OrderSet others = open & ~literal.orders;
      open &= literal.orders;
      const std::optional<Answer> rest = solve(group, limit - answer.cost);
      open = others;
      if (!rest) continue;
      answer.add(*rest);
      if (best && answer.cost == best->cost && orders(answer) >= orders(*best)) continue;
      limit = answer.cost;
      best = std::move(answer);
    }
    for (std::size_t i = 0; i < ways.size(); ++i) open_[ways[i].site] = before[i];
    return best;
  }

  const HittingSet& problem_;
  std::vector<OrderSet> open_;
  std::vector<std::size_t> leader_;
  std::vector<std::uint64_t> counted_;  // For each site, the last survey that counted it.
  std::uint64_t surveys_ = 0;
  std::int64_t work_ = 0;
  std::map<std::pair<Group, std::vector<OrderSet>>, Memory> memories_;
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

  Solver::Group all;
  for (const Clause& clause : clauses_) all.push_back(&clause);
  Solver solver(*this, std::move(open));
  const std::optional<Solver::Answer> answer = solver.solve(all, Solver::impossible);
  return answer ? std::optional(solver.orders(*answer)) : std::nullopt;
}

}  // namespace ordo::audit
