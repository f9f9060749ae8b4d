// The loop of trial, counterexample and growth, and the slower descent that stands in when a trial is cut short.
#include "audit/order_search.h"

#include <algorithm>
#include <numeric>
#include <sstream>
#include <utility>

#include "audit/ceilings.h"
#include "audit/evidence_token.h"
#include "audit/lattice.h"

namespace ordo::audit {
namespace {

// Without replays the hitting set may need a trial for every assignment; the descent needs a few for each site.
constexpr int most_unreplayed = 32;

std::string answer_line(bool refuted, std::size_t counterexample, const Assignment& assignment) {
  std::string line = std::to_string(int{refuted}) + ' ' + std::to_string(counterexample) + ' ';
  for (const Order order : assignment) line += static_cast<char>('0' + static_cast<int>(order));
  return line + ".\n";
}

bool is_no_weaker(const Assignment& strong, const Assignment& weak) {
  return std::ranges::equal(strong, weak, [](Order a, Order b) { return a == b || at_least(a, b); });
}

}  // namespace

OrderSearch::OrderSearch(Trials& trials, const std::vector<ReachedSite>& sites)
    : trials_(trials), choices_of_([](const Site& site) { return std::vector{site.order}; }) {
  add_sites(sites);
}

std::optional<Orders> OrderSearch::cheapest(Choices choices) {
  choices_of_ = std::move(choices);
  restate_problem();
  while (unreplayed_ < most_unreplayed) {
    const std::optional<Assignment> candidate = problem_.cheapest();
    if (!candidate) {
      // The counterexample may pass through sites that no search has reported yet.
      const Counterexample& last = counterexamples_[refutation_of(top())->counterexample];
      if (add_sites(trials_.replay(last.model, last.token, strongest()).sites)) continue;
      break;
    }
    const Outcome::Kind kind = attempt(*candidate);
    if (kind == Outcome::Kind::cut_short) break;
    if (kind == Outcome::Kind::verified) {
      const Orders orders = to_orders(*candidate);
      add_sites(trials_.reached(orders));
      return orders;
    }
  }
  return std::nullopt;
}

std::optional<Orders> OrderSearch::descend() {
  Assignment best;
  for (Outcome::Kind kind = Outcome::Kind::refuted; kind != Outcome::Kind::verified;) {
    if (!best.empty() && best.size() == sites_.size()) return std::nullopt;
    best = top();
    kind = attempt(best);
    if (best.empty() && kind != Outcome::Kind::verified) return std::nullopt;
  }

  std::vector<std::size_t> by_gain(best.size());
  std::iota(by_gain.begin(), by_gain.end(), 0);
  std::ranges::sort(by_gain, {}, [&](std::size_t site) {
    const SiteOperation operation = sites_[site].operation;
    return std::pair(cost(operation, choices_[site].front()) - cost(operation, best[site]), site);
  });
  // First a jump to the cheapest order that is not ruled out. Where that is cut short, smaller steps come last.
  std::vector<std::pair<std::size_t, Order>> postponed;
  const auto lower = [&](std::size_t site, Order order) {
    Assignment candidate = padded(best);
    candidate[site] = order;
    const Outcome::Kind kind = attempt(candidate);
    if (kind == Outcome::Kind::verified) best = std::move(candidate);
    return kind;
  };
  for (const std::size_t site : by_gain) {
    for (const Order order : std::vector(choices_[site])) {
      if (order == best[site]) break;
      const Outcome::Kind kind = lower(site, order);
      if (kind == Outcome::Kind::cut_short) postponed.emplace_back(site, order);
      if (kind != Outcome::Kind::refuted) break;
    }
  }
  for (const auto& [site, cut_at] : postponed) {
    for (const Order order : std::vector(choices_[site])) {
      if (order > cut_at && order != best[site] && at_least(best[site], order)) lower(site, order);
    }
  }
  return to_orders(best);
}

// Settles `candidate` by what is known, else by replays, else by searching.
Outcome::Kind OrderSearch::attempt(const Assignment& candidate) {
  if (refutation_of(candidate)) return Outcome::Kind::refuted;
  const Orders orders = to_orders(candidate);
  for (const std::size_t model : trials_.ranking()) {
    if (!trials_.is_verified(model, orders) && refute_by_replay(model, candidate)) return Outcome::Kind::refuted;
  }

  const Outcome outcome = trials_.run(orders);
  add_sites(outcome.result.sites);
  if (outcome.kind != Outcome::Kind::refuted) return outcome.kind;
  const Evidence fault = *trials_.fault(outcome.model, outcome.result);
  counterexamples_.push_back(
      {outcome.model, fault.failure ? fault.failure->token : fault.pair->token, fault.failure.has_value()});
  if (!refute_by_replay(outcome.model, padded(candidate))) {
    ++unreplayed_;
    record({padded(candidate), counterexamples_.size() - 1});
  }
  return Outcome::Kind::refuted;
}

bool OrderSearch::Counterexample::could_refute(std::size_t of_model, const Assignment& candidate) const {
  return model == of_model && replayable && (survivor.empty() || !is_no_weaker(candidate, survivor));
}

bool OrderSearch::refute_by_replay(std::size_t model, const Assignment& candidate) {
  const auto newest = std::find_if(counterexamples_.rbegin(), counterexamples_.rend(),
                                   [&](const Counterexample& one) { return one.could_refute(model, candidate); });
  if (newest == counterexamples_.rend()) return false;
  const std::optional<std::string> answer =
      trials_.with_replays(model, to_orders(candidate),
                           [&](const Replay& replay) { return replay_counterexamples(replay, model, candidate); });
  if (!answer) {
    newest->replayable = false;
    return false;
  }
  std::istringstream lines(*answer);
  bool refuted = false;
  std::size_t counterexample = 0;
  for (std::string digits; lines >> refuted >> counterexample >> digits;) {
    digits.pop_back();
    Assignment assignment;
    for (const char digit : digits) assignment.push_back(static_cast<Order>(digit - '0'));
    if (refuted) {
      record({std::move(assignment), counterexample});
    } else {
      counterexamples_[counterexample].survivor = std::move(assignment);
    }
  }
  return refutation_of(candidate) != nullptr;
}

// Runs in the model's process. Refutes `candidate`, then the next cheapest, and so on, until one survives each of the
// model's counterexamples in turn. The answer has a line for each ceiling and each survivor.
std::string OrderSearch::replay_counterexamples(const Replay& replay, std::size_t model, Assignment candidate) const {
  HittingSet problem = problem_;
  CeilingFinder finder(sites_, choices_);
  std::string answer;
  for (std::size_t number = counterexamples_.size(); number-- > 0;) {
    const Counterexample& counterexample = counterexamples_[number];
    if (!counterexample.could_refute(model, candidate)) continue;
    const auto refutes = [&](const Orders& tried) {
      return trials_.fault(model, replay(counterexample.token, tried)).has_value();
    };
    for (std::vector<Assignment> ceilings; !(ceilings = finder.above(candidate, refutes)).empty();) {
      for (const Assignment& ceiling : ceilings) {
        answer += answer_line(true, number, ceiling);
        problem.rule_out(ceiling);
      }
      const std::optional<Assignment> next = problem.cheapest();
      if (!next || trials_.out_of_time()) return answer;
      candidate = *next;
    }
    answer += answer_line(false, number, candidate);
  }
  return answer;
}

std::optional<Evidence> OrderSearch::evidence(const Orders& orders) {
  Assignment assignment = padded({});
  for (const auto& [site, order] : orders) assignment[numbers_.at(site)] = order;
  const Refutation* refutation = refutation_of(assignment);
  if (!refutation) return std::nullopt;
  // A weakening that plays no part is taken back, so that the token stays short and the fault stands out.
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    const Order written = sites_[site].order;
    if (at_least(refutation->ceiling[site], written) && at_least(written, assignment[site])) assignment[site] = written;
  }
  const Orders fewest = to_orders(assignment);

  const Counterexample& counterexample = counterexamples_[refutation->counterexample];
  Outcome outcome{Outcome::Kind::refuted, counterexample.model,
                  trials_.replay(counterexample.model, counterexample.token, fewest)};
  const bool replays = trials_.fault(outcome.model, outcome.result).has_value();
  if (!replays) outcome = trials_.run(orders);
  std::optional<Evidence> found = trials_.fault(outcome.model, outcome.result);
  if (found) attach_orders(*found, replays ? fewest : orders, outcome.result.sites);
  return found;
}

// A failure persuades better than a load-buffering pair, so it is preferred.
const OrderSearch::Refutation* OrderSearch::refutation_of(const Assignment& assignment) const {
  const Refutation* found = nullptr;
  for (const Refutation& refutation : refutations_) {
    const auto escapes = [&](std::size_t site) {
      return site >= assignment.size() || !at_least(refutation.ceiling[site], assignment[site]);
    };
    if (std::ranges::any_of(refutation.culprits, escapes) || !is_no_weaker(refutation.ceiling, assignment)) continue;
    if (counterexamples_[refutation.counterexample].is_failure) return &refutation;
    if (!found) found = &refutation;
  }
  return found;
}

void OrderSearch::record(Refutation refutation) {
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    if (refutation.ceiling[site] != choices_[site].back()) refutation.culprits.push_back(site);
  }
  problem_.rule_out(refutation.ceiling);
  refutations_.push_back(std::move(refutation));
}

bool OrderSearch::add_sites(const std::vector<ReachedSite>& sites) {
  const std::size_t known = sites_.size();
  for (const ReachedSite& reached : sites) {
    if (numbers_.emplace(reached.site, sites_.size()).second) sites_.push_back(reached.site);
  }
  if (sites_.size() == known) return false;
  for (Refutation& refutation : refutations_) refutation.ceiling = padded(std::move(refutation.ceiling));
  restate_problem();
  return true;
}

void OrderSearch::restate_problem() {
  problem_ = {};
  choices_.clear();
  for (const Site& site : sites_) {
    choices_.push_back(choices_of_(site));
    problem_.add_site(site.operation, choices_.back());
  }
  for (const Refutation& refutation : refutations_) problem_.rule_out(refutation.ceiling);
}

Assignment OrderSearch::top() const {
  Assignment assignment;
  for (const std::vector<Order>& choices : choices_) assignment.push_back(choices.back());
  return assignment;
}

// Sites that were unknown when `assignment` was tried ran as written.
Assignment OrderSearch::padded(Assignment assignment) const {
  while (assignment.size() < sites_.size()) assignment.push_back(sites_[assignment.size()].order);
  return assignment;
}

Orders OrderSearch::to_orders(const Assignment& assignment) const {
  Orders orders;
  for (const auto& [site, number] : numbers_) {
    if (number < assignment.size() && assignment[number] != site.order) {
      orders.emplace_hint(orders.end(), site, assignment[number]);
    }
  }
  return orders;
}

}  // namespace ordo::audit
