// For tests: models that exist only as a list of faults, each with the strongest orders under which it shows.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "audit/audit.h"
#include "audit/checker.h"
#include "audit/lattice.h"

namespace ordo::audit {

struct FakeFault {
  enum class Kind { failure, load_buffering, endless };

  Orders ceiling;  // It shows if none of these sites is stronger.
  Kind kind = Kind::failure;

  bool shows(const Orders& orders) const {
    return std::ranges::all_of(ceiling,
                               [&](const auto& one) { return at_least(one.second, order_of(one.first, orders)); });
  }
};

struct FakeModel {
  std::vector<Site> sites;
  std::vector<FakeFault> faults;
  std::map<Site, FakeFault> rare_sites = {};  // Reached only where the fault would show.
};

class FakeChecker : public Checker {
 public:
  explicit FakeChecker(std::vector<FakeModel> fakes) : models(std::move(fakes)), proofs(models.size()) {}

  std::vector<Model> as_written(const SearchOptions& options = {}) {
    std::vector<Model> results;
    for (std::size_t model = 0; model < models.size(); ++model) results.push_back({"model", search(model, options)});
    return results;
  }

  Result search(std::size_t model, const SearchOptions& options) override {
    Result result;
    result.verdict =
        options.engine == EngineKind::relacy || !options.replay.empty() ? Verdict::passed : Verdict::verified;
    for (const Site& site : models[model].sites) result.sites.push_back({site, "x", true});
    for (const auto& [site, condition] : models[model].rare_sites) {
      if (condition.shows(options.orders)) result.sites.push_back({site, "x", true});
    }
    for (std::size_t number = 0; number < models[model].faults.size() && result.verdict <= Verdict::passed; ++number) {
      const FakeFault& fault = models[model].faults[number];
      const std::string token = std::to_string(number);
      if ((!options.replay.empty() && options.replay != token) || !fault.shows(options.orders)) continue;
      if (fault.kind == FakeFault::Kind::failure) {
        result.verdict = Verdict::failed;
        result.failure.emplace().token = token;
      } else if (fault.kind == FakeFault::Kind::endless) {
        result.verdict = Verdict::incomplete;
      } else {
        const Position read{"/pair", static_cast<int>(number), static_cast<int>(model)};
        result.load_buffering.push_back({read, read, token});
        const auto& allowed = options.allowed_load_buffering;
        if (allowed && !allowed->contains({read, read})) result.verdict = Verdict::incomplete;
      }
    }
    proofs[model] += result.verdict == Verdict::verified;
    return result;
  }

  std::optional<std::string> with_replays(std::size_t model, const SearchOptions&,
                                          const Experiment& experiment) override {
    if (replays_crash) return std::nullopt;
    return experiment([&](const std::string& token, const Orders& orders) {
      SearchOptions options;
      options.replay = token;
      options.orders = orders;
      return search(model, options);
    });
  }

  bool prepare_for_consume(std::size_t) override { return true; }
  Result search_patched(std::size_t, const Texts&, const SearchOptions&) override { return patched; }
  bool interrupted() const override { return is_interrupted; }

  std::vector<FakeModel> models;
  std::vector<int> proofs;  // How often each model was searched to the end.
  Result patched;
  bool replays_crash = false;
  bool is_interrupted = false;
};

}  // namespace ordo::audit
