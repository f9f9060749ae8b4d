// Which model to search next, and for how long.
#include "audit/trials.h"

#include <algorithm>
#include <tuple>

#include "audit/lattice.h"

namespace ordo::audit {
namespace {

// Weaker orders can have vastly more executions, or endless ones. Unless the user sets a deadline, one search may
// take this long, and all of them `searches_of_patience` times as long.
constexpr double least_seconds = 10;
constexpr double times_as_written = 25;
constexpr double searches_of_patience = 6;
// A failing model stopped early, so its time says nothing of what a proof takes.
constexpr double seconds_for_repair = 1200;

}  // namespace

Trials::Trials(Checker& checker, SearchOptions options, const std::vector<Model>& models)
    : checker_(checker), options_(std::move(options)), models_(models), survivals_(models.size()) {
  allowed_pairs_.emplace();
  double seconds = 0;
  for (std::size_t model = 0; model < models.size(); ++model) {
    const Result& result = models[model].result;
    seconds += result.seconds;
    ranking_.push_back(model);
    if (result.verdict != Verdict::verified) {
      allowed_pairs_.reset();
      continue;
    }
    survivals_[model].push_back({Effort::whole, {}, result.sites, result.seconds});
    for (const LoadBufferingPair& pair : result.load_buffering) {
      if (allowed_pairs_) allowed_pairs_->emplace(pair.read, pair.write);
    }
  }
  // Those that fail as written, then the smallest.
  std::ranges::sort(ranking_, {}, [&](std::size_t model) {
    return std::tuple(!models[model].result.failure, models[model].result.executions, model);
  });

  // The last tenth of the user's time is kept for the evidence and the patch.
  const Clock::time_point now = Clock::now();
  Seconds patience(searches_of_patience * (least_seconds + times_as_written * seconds));
  if (!allowed_pairs_) patience += Seconds(seconds_for_repair);
  if (options_.deadline) patience = Seconds(*options_.deadline - now) * 0.9;
  give_up_ = now + std::chrono::duration_cast<Clock::duration>(patience);
}

Outcome Trials::run(const Orders& orders) {
  for (const Effort effort : {Effort::glance, Effort::look, Effort::whole}) {
    const auto unverified = [&](std::size_t model) { return !is_verified(model, orders); };
    if (effort != Effort::whole && std::ranges::count_if(ranking_, unverified) < 2) continue;
    for (auto next = ranking_.begin(); next != ranking_.end(); ++next) {
      const std::size_t model = *next;
      if (survival(model, orders, effort)) continue;
      if (out_of_time() || !prepare(model, orders)) return cut_short(model, {});
      Result result = search(model, orders, effort);
      if (fault(model, result)) {
        std::rotate(ranking_.begin(), next, next + 1);
        return {Outcome::Kind::refuted, model, std::move(result)};
      }
      const bool verified = result.verdict == Verdict::verified;
      if (!verified && effort == Effort::whole) return cut_short(model, std::move(result));
      survivals_[model].push_back({verified ? Effort::whole : effort, orders, std::move(result.sites), result.seconds});
    }
  }
  return {};
}

Outcome Trials::cut_short(std::size_t model, Result result) {
  if (first_cut_.empty()) {
    const std::string reason = result.reason.substr(0, result.reason.find('\n'));
    first_cut_ =
        models_[model].name + ": " +
        (checker_.interrupted() ? "interrupted"
                                : (reason.empty() ? "it took too long; a large --timeout allows more" : reason));
  }
  return {Outcome::Kind::cut_short, model, std::move(result)};
}

bool Trials::prepare(std::size_t model, const Orders& orders) {
  const auto becomes_consume = [](const auto& entry) { return entry.second == Order::consume; };
  return std::ranges::none_of(orders, becomes_consume) || checker_.prepare_for_consume(model);
}

Trials::Seconds Trials::time_allowed(std::size_t model, Effort effort) const {
  const double as_written = models_[model].result.seconds;
  if (effort == Effort::glance) return Seconds(0.05 + as_written / 32);
  if (effort == Effort::look) return Seconds(0.2 + as_written / 3);
  if (hurried_) {
    double slowest = 0;
    for (const Survival& survival : survivals_[model]) slowest = std::max(slowest, survival.seconds);
    return Seconds(1 + 3 * slowest);
  }
  const Seconds usual(least_seconds + times_as_written * as_written);
  const bool has_yardstick = models_[model].result.verdict == Verdict::verified;
  if (!options_.deadline && has_yardstick) return usual;
  return std::max(usual, Seconds(give_up_ - Clock::now()) / (has_yardstick ? 4 : 2));
}

Result Trials::search(std::size_t model, const Orders& orders, Effort effort) {
  SearchOptions options = options_;
  options.orders = orders;
  options.allowed_load_buffering = allowed_pairs_;
  options.deadline =
      std::min(give_up_, Clock::now() + std::chrono::duration_cast<Clock::duration>(time_allowed(model, effort)));
  ++searches_;
  Result result = checker_.search(model, options);
  // This deadline is not the user's, so the search's own words for it would mislead.
  if (result.verdict == Verdict::incomplete && Clock::now() >= *options.deadline) result.reason.clear();
  return result;
}

Result Trials::replay(std::size_t model, const std::string& token, const Orders& orders) {
  SearchOptions options = options_;
  options.orders = orders;
  options.replay = token;
  options.jobs = 1;
  return checker_.search(model, options);
}

std::optional<std::string> Trials::with_replays(std::size_t model, const Orders& orders, const Experiment& experiment) {
  if (out_of_time() || !prepare(model, orders)) return std::nullopt;
  SearchOptions options = options_;
  options.orders = orders;
  options.deadline = give_up_;
  return checker_.with_replays(model, options, experiment);
}

std::optional<Evidence> Trials::fault(std::size_t model, const Result& result) const {
  Evidence evidence;
  evidence.model = model;
  if (result.verdict == Verdict::failed) {
    evidence.failure = result.failure.value_or(Failure{});
    return evidence;
  }
  if (!allowed_pairs_) return std::nullopt;
  for (const LoadBufferingPair& pair : result.load_buffering) {
    if (allowed_pairs_->contains({pair.read, pair.write})) continue;
    evidence.pair = pair;
    return evidence;
  }
  return std::nullopt;
}

// Of the searches that speak for `orders`, the one that reached the fewest sites is the nearest to them.
const Trials::Survival* Trials::survival(std::size_t model, const Orders& orders, Effort effort) const {
  const Survival* nearest = nullptr;
  for (const Survival& survival : survivals_[model]) {
    const auto no_weaker = [&](const ReachedSite& reached) {
      return at_least(order_of(reached.site, orders), order_of(reached.site, survival.orders));
    };
    if (survival.effort < effort || !std::ranges::all_of(survival.sites, no_weaker)) continue;
    if (!nearest || survival.sites.size() < nearest->sites.size()) nearest = &survival;
  }
  return nearest;
}

bool Trials::is_verified(std::size_t model, const Orders& orders) const {
  return survival(model, orders, Effort::whole) != nullptr;
}

std::vector<ReachedSite> Trials::reached(const Orders& orders) const {
  std::vector<ReachedSite> sites;
  for (std::size_t model = 0; model < models_.size(); ++model) {
    if (const Survival* proof = survival(model, orders, Effort::whole)) {
      sites.insert(sites.end(), proof->sites.begin(), proof->sites.end());
    }
  }
  return sites;
}

bool Trials::out_of_time() const { return checker_.interrupted() || Clock::now() >= give_up_; }

}  // namespace ordo::audit
