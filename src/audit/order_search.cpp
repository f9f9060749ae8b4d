// The loop of trial, counterexample and growth, and the slower descent that stands in when a trial is cut short.
#include "audit/order_search.h"

#include <algorithm>
#include <numeric>
#include <sstream>
#include <utility>

#include "audit/evidence_token.h"
#include "audit/lattice.h"

namespace ordo::audit {
namespace {

// Without replays the hitting set may need a trial for every assignment; the descent needs a few for each site.
constexpr int most_unreplayed = 32;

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

bool OrderSearch::refute_by_replay(std::size_t model, const Assignment& candidate) {
  const auto newest = std::find_if(counterexamples_.rbegin(), counterexamples_.rend(),
                                   [&](const Counterexample& one) { return one.model == model && one.replayable; });
  if (newest == counterexamples_.rend()) return false;
  const std::optional<std::string> answer =
      trials_.with_replays(model, to_orders(candidate),
                           [&](const Replay& replay) { return replay_counterexamples(replay, model, candidate); });
  if (!answer) {
    newest->replayable = false;
    return false;
  }
  std::istringstream lines(*answer);
  std::size_t counterexample = 0;
  for (std::string digits; lines >> counterexample >> digits;) {
    Assignment ceiling;
    for (const char digit : digits) ceiling.push_back(static_cast<Order>(digit - '0'));
    record({std::move(ceiling), counterexample});
  }
  return refutation_of(candidate) != nullptr;
}

// Runs in the model's process. Refutes `candidate`, then the next cheapest, and so on, until one survives all of the
// model's counterexamples. Each line of the answer is a counterexample's number and a ceiling.
std::string OrderSearch::replay_counterexamples(const Replay& replay, std::size_t model, Assignment candidate) const {
  HittingSet problem = problem_;
  std::string answer;
  Orders orders = to_orders(candidate);
  for (std::size_t number = counterexamples_.size(); number-- > 0;) {
    const Counterexample& counterexample = counterexamples_[number];
    if (counterexample.model != model || !counterexample.replayable) continue;
    const auto refutes = [&](const Orders& tried) {
      return trials_.fault(model, replay(counterexample.token, tried)).has_value();
    };
    while (refutes(orders)) {
      grow(candidate, 0, candidate.size(), [&](const Assignment& tried) { return refutes(to_orders(tried)); });
      answer += std::to_string(number) + ' ';
      for (const Order order : candidate) answer += static_cast<char>('0' + static_cast<int>(order));
      answer += '\n';
      problem.rule_out(candidate);
      const std::optional<Assignment> next = problem.cheapest();
      if (!next || trials_.out_of_time()) return answer;
      candidate = *next;
      orders = to_orders(candidate);
    }
  }
  return answer;
}

// Strengthens sites `first` to `last` as far as `refuted` stays true. Few of them matter, so it goes by halves.
void OrderSearch::grow(Assignment& ceiling, std::size_t first, std::size_t last,
                       const std::function<bool(const Assignment&)>& refuted) const {
  Assignment raised = ceiling;
  for (std::size_t site = first; site < last; ++site) raised[site] = choices_[site].back();
  if (raised == ceiling) return;
  if (refuted(raised)) {
    ceiling = std::move(raised);
  } else if (last - first > 1) {
    grow(ceiling, first, std::midpoint(first, last), refuted);
    grow(ceiling, std::midpoint(first, last), last, refuted);
  } else {
    for (auto order = choices_[first].rbegin() + 1; *order != ceiling[first]; ++order) {
      raised[first] = *order;
      if (!at_least(*order, ceiling[first]) || !refuted(raised)) continue;
      ceiling = std::move(raised);
      return;
    }
  }
}

std::optional<Evidence> OrderSearch::evidence(const Orders& orders) {
  Assignment assignment;
  for (const Site& site : sites_) assignment.push_back(order_of(site, orders));
  const Refutation* refutation = refutation_of(assignment);
  if (!refutation) return std::nullopt;

  const Counterexample& counterexample = counterexamples_[refutation->counterexample];
  Outcome outcome{Outcome::Kind::refuted, counterexample.model,
                  trials_.replay(counterexample.model, counterexample.token, orders)};
  if (!trials_.fault(outcome.model, outcome.result)) outcome = trials_.run(orders);
  std::optional<Evidence> found = trials_.fault(outcome.model, outcome.result);
  if (found) attach_orders(*found, orders, outcome.result.sites);
  return found;
}

// A failure persuades better than a load-buffering pair, so it is preferred.
const OrderSearch::Refutation* OrderSearch::refutation_of(const Assignment& assignment) const {
  const Refutation* found = nullptr;
  for (const Refutation& refutation : refutations_) {
    if (!std::ranges::equal(refutation.ceiling, assignment, at_least)) continue;
    if (counterexamples_[refutation.counterexample].is_failure) return &refutation;
    if (!found) found = &refutation;
  }
  return found;
}

void OrderSearch::record(Refutation refutation) {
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
