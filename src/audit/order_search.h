// The search over memory orders: an implicit hitting set (Moreno-Centeno and Karp, 2013).
//
// It tries the cheapest orders that are not yet ruled out. Each counterexample is replayed under stronger and
// stronger orders, to find strongest ones that it still refutes, and everything below those is ruled out at once.
// The first orders that are verified are the cheapest, and every cheaper set has its counterexample.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "audit/hitting_set.h"
#include "audit/trials.h"

namespace ordo::audit {

class OrderSearch {
 public:
  // The orders that a site may take, cheapest first; the last is at least as strong as the others.
  using Choices = std::function<std::vector<Order>(const Site&)>;

  // `sites` are those known so far. Others join as trials reach them.
  OrderSearch(Trials& trials, const std::vector<ReachedSite>& sites);

  // Nothing if no choice is verified, or a trial was cut short. What is learnt serves later calls.
  std::optional<Orders> cheapest(Choices choices);

  // After `cheapest` found nothing: starts from the strongest choice and weakens one site at a time, for as long as
  // there is time. The answer is verified, but need not be the cheapest.
  std::optional<Orders> descend();

  // The fault that rules out `orders`, if one is known, with a token that carries those of them that it takes.
  std::optional<Evidence> evidence(const Orders& orders);

  Orders strongest() const { return to_orders(top()); }

 private:
  struct Counterexample {
    std::size_t model;
    std::string token;
    bool is_failure;
    bool replayable = true;
    Assignment survivor = {};  // The last orders that it did not refute. Nor does it refute stronger ones.

    bool could_refute(std::size_t of_model, const Assignment& candidate) const;
  };
  struct Refutation {
    Assignment ceiling;
    std::size_t counterexample;
    std::vector<std::size_t> culprits = {};  // The sites that it holds down: comparing these first saves the rest.
  };

  bool add_sites(const std::vector<ReachedSite>& sites);
  void restate_problem();
  Assignment top() const;
  Assignment padded(Assignment assignment) const;
  Orders to_orders(const Assignment& assignment) const;
  const Refutation* refutation_of(const Assignment& assignment) const;
  void record(Refutation refutation);

  Outcome::Kind attempt(const Assignment& candidate);
  bool refute_by_replay(std::size_t model, const Assignment& candidate);
  std::string replay_counterexamples(const Replay& replay, std::size_t model, Assignment candidate) const;

  Trials& trials_;
  Choices choices_of_;
  std::vector<Site> sites_;
  std::map<Site, std::size_t> numbers_;
  std::vector<std::vector<Order>> choices_;
  HittingSet problem_;
  std::vector<Counterexample> counterexamples_;
  std::vector<Refutation> refutations_;
  int unreplayed_ = 0;  // Counterexamples that ruled out little more than their own trial.
};

}  // namespace ordo::audit
