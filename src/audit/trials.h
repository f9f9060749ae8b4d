// Tries one set of orders on all the models, as cheaply as it can.
//
// Stronger orders only remove executions. So a model that was verified is not searched again until an order that it
// reached gets weaker, and an execution that fails also fails under every weaker set.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "audit/audit.h"
#include "audit/checker.h"

namespace ordo::audit {

struct Outcome {
  enum class Kind : std::uint8_t { verified, refuted, cut_short };

  Kind kind = Kind::verified;
  std::size_t model = 0;  // The one that refuted the orders or was cut short, and its result.
  Result result;
};

class Trials {
 public:
  // If the models are all verified as written, a load-buffering pair that they do not have refutes a trial.
  Trials(Checker& checker, SearchOptions options, const std::vector<Model>& models);

  Outcome run(const Orders& orders);
  Result replay(std::size_t model, const std::string& token, const Orders& orders);
  std::optional<std::string> with_replays(std::size_t model, const Orders& orders, const Experiment& experiment);

  // What is wrong in `result`, if anything.
  std::optional<Evidence> fault(std::size_t model, const Result& result) const;
  bool is_verified(std::size_t model, const Orders& orders) const;
  // The sites that the models reach under `orders`, which `run` has verified.
  std::vector<ReachedSite> reached(const Orders& orders) const;
  // The models, the likeliest to refute a trial first.
  const std::vector<std::size_t>& ranking() const { return ranking_; }

  // From now on a search may take only about as long as those that verified its model.
  void hurry() { hurried_ = true; }
  bool out_of_time() const;
  std::uint64_t searches() const { return searches_; }
  // Why the first trial that was cut short was; empty if none was.
  const std::string& first_cut() const { return first_cut_; }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  // How long a search may take. Most faults show at a glance, so every model gets one before any gets more.
  enum class Effort : std::uint8_t { glance, look, whole };

  // A search that found no fault; with `whole`, a proof.
  struct Survival {
    Effort effort;
    Orders orders;
    std::vector<ReachedSite> sites;
    double seconds;
  };

  const Survival* survival(std::size_t model, const Orders& orders, Effort effort) const;
  Seconds time_allowed(std::size_t model, Effort effort) const;
  bool prepare(std::size_t model, const Orders& orders);
  Result search(std::size_t model, const Orders& orders, Effort effort);
  Outcome cut_short(std::size_t model, Result result);

  Checker& checker_;
  SearchOptions options_;
  const std::vector<Model>& models_;
  std::optional<std::set<std::pair<Position, Position>>> allowed_pairs_;
  std::vector<std::vector<Survival>> survivals_;
  std::vector<std::size_t> ranking_;
  Clock::time_point give_up_;
  bool hurried_ = false;
  std::uint64_t searches_ = 0;
  std::string first_cut_;
};

}  // namespace ordo::audit
