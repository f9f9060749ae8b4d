// Weakening, repair, the consume note, and the sampled audit.
#include "audit/advice.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "audit/evidence_token.h"
#include "audit/lattice.h"
#include "audit/order_search.h"

namespace ordo::audit {
namespace {

std::vector<ReachedSite> reached_as_written(const std::vector<Model>& models) {
  std::vector<ReachedSite> sites;
  for (const Model& model : models) sites.insert(sites.end(), model.result.sites.begin(), model.result.sites.end());
  std::ranges::sort(sites, {}, [](const ReachedSite& one) { return std::tie(one.site, one.variable); });
  return sites;
}

Verdict verdict_of(const Model& model) { return model.result.verdict; }

Orders with(Orders orders, const Site& site, Order order) {
  orders[site] = order;
  return orders;
}

class Adviser {
 public:
  Adviser(Audit& audit, Checker& checker, const SearchOptions& options, const Scope& scope)
      : audit_(audit),
        checker_(checker),
        options_(options),
        scope_(scope),
        trials_(checker, options, audit.models),
        search_(trials_, reached_as_written(audit.models)) {
    add_findings(reached_as_written(audit.models));
  }

  void weaken() {
    // Weaker orders may reach further sites, which then get a round of their own.
    do {
      const auto choices = [&](const Site& site) {
        const Order floor = findings_.contains(site) ? Order::relaxed : site.order;
        return orders_between(site.operation, floor, order_of(site, advice_));
      };
      if (!settle(choices)) return;
    } while (add_findings(trials_.reached(advice_)));
    // A model's proof may be of orders weaker than the advice. A site that only those reach would seem to need nothing.
    std::set<Site> reached;
    for (const auto& sites : {reached_as_written(audit_.models), trials_.reached(advice_)}) {
      for (const ReachedSite& one : sites) reached.insert(one.site);
    }
    std::erase_if(findings_, [&](const auto& entry) { return !reached.contains(entry.first); });
    for (auto& [site, finding] : findings_) justify(finding, Order::relaxed);
  }

  bool repair() {
    const auto choices = [&](const Site& site) {
      return orders_between(site.operation, site.order, scope_(site.position.file) ? Order::seq_cst : site.order);
    };
    if (!settle(choices)) {
      audit_.logic_fault = search_.evidence(search_.strongest());
      if (audit_.logic_fault && has_weak_order_out_of_scope()) {
        audit_.notes.push_back("orders outside the audited files were left as written; the fault may be in those");
      }
      return false;
    }
    add_findings(trials_.reached(advice_));
    for (auto& [site, finding] : findings_) justify(finding, site.order);
    audit_.notes.push_back("a repair only strengthens; audit the repaired program to find orders that are too strong");
    return true;
  }

  // Marks a largest set of acquires that could all be consume.
  void try_consume() {
    const auto could_consume = [&](const Site& site) {
      const auto found = findings_.find(site);
      return found != findings_.end() && found->second.needs == Order::acquire &&
             site.operation != SiteOperation::fence;
    };
    if (!trials_.first_cut().empty()) return;
    trials_.hurry();
    const std::optional<Orders> orders = search_.cheapest([&](const Site& site) {
      return could_consume(site) ? std::vector{Order::consume, Order::acquire} : std::vector{order_of(site, advice_)};
    });
    if (!orders) return audit_.notes.push_back("the search for where consume would do was cut short");
    for (auto& [site, finding] : findings_) {
      finding.consume_would_do = could_consume(site) && order_of(site, *orders) == Order::consume;
    }
  }

  // A sampling engine can show that an order is needed, never that it is not.
  void weaken_each_in_turn() {
    for (auto& [site, finding] : findings_) {
      const std::vector<Order> choices = orders_between(site.operation, Order::relaxed, site.order);
      bool all_fail = true;
      for (auto order = choices.rbegin() + 1; order != choices.rend(); ++order) {
        const auto covers = [&](const Evidence& evidence) { return at_least(evidence.weaker, *order); };
        if (std::ranges::any_of(finding.evidence, covers)) continue;
        if (std::optional<Evidence> evidence = sample(site, *order)) {
          finding.evidence.push_back(std::move(*evidence));
        } else {
          all_fail = false;
        }
      }
      if (!all_fail) continue;
      finding.status = Status::right;
      finding.needs = site.order;
    }
    audit_.notes.push_back(
        "Relacy samples executions: where it finds no failure an order is unproven, not safe to weaken");
  }

  void finish() {
    for (auto& [site, finding] : findings_) audit_.sites.push_back(std::move(finding));
    audit_.searches += trials_.searches();
  }

 private:
  bool add_findings(const std::vector<ReachedSite>& sites) {
    const std::size_t known = findings_.size();
    for (const ReachedSite& reached : sites) {
      if (!scope_(reached.site.position.file)) continue;
      const auto [entry, is_new] = findings_.try_emplace(reached.site);
      Finding& finding = entry->second;
      finding.site = reached.site;
      finding.position = reached.site.position;
      finding.shared = reached.shared || (!is_new && finding.shared);
      if (finding.variable.empty()) finding.variable = reached.variable;
    }
    return findings_.size() > known;
  }

  bool settle(const OrderSearch::Choices& choices) {
    const bool was_cut = !trials_.first_cut().empty();
    std::optional<Orders> orders = search_.cheapest(choices);
    if (!orders) orders = search_.descend();
    if (!was_cut && !trials_.first_cut().empty()) {
      audit_.notes.push_back("a search under other orders was cut short, and proves nothing (" + trials_.first_cut() +
                             ")");
    }
    if (orders) advice_ = std::move(*orders);
    return orders.has_value();
  }

  void justify(Finding& finding, Order floor) {
    const Site& site = finding.site;
    const Order advised = order_of(site, advice_);
    for (const Order weaker : steps_below(site.operation, advised, floor)) {
      std::optional<Evidence> evidence = search_.evidence(with(advice_, site, weaker));
      finding.minimal = finding.minimal && evidence;
      if (!evidence) continue;
      evidence->weaker = weaker;
      finding.evidence.push_back(std::move(*evidence));
    }
    if (advised == site.order && !finding.minimal) return;
    finding.needs = advised;
    if (advised == site.order) {
      finding.status = Status::right;
      return;
    }
    finding.status = at_least(site.order, advised) ? Status::too_strong : Status::too_weak;
    finding.savings = savings(site.operation, instruction_order(site, {}), instruction_order(site, advice_));
  }

  // Both orders of a compare-exchange shape its one instruction.
  Order instruction_order(const Site& site, const Orders& orders) const {
    Order order = order_of(site, orders);
    if (!is_exchange(site.operation)) return order;
    for (auto other = findings_.lower_bound({site.position, SiteOperation::exchange_success, Order::relaxed});
         other != findings_.end() && other->first.position == site.position; ++other) {
      if (other->first.operation != site.operation) order = join(order, order_of(other->first, orders));
    }
    return order;
  }

  bool has_weak_order_out_of_scope() const {
    return std::ranges::any_of(reached_as_written(audit_.models), [&](const ReachedSite& reached) {
      return reached.site.order != Order::seq_cst && !scope_(reached.site.position.file);
    });
  }

  std::optional<Evidence> sample(const Site& site, Order order) {
    SearchOptions options = options_;
    options.orders = {{site, order}};
    for (const std::size_t model : trials_.ranking()) {
      if (!std::ranges::binary_search(audit_.models[model].result.sites, site, {}, &ReachedSite::site)) continue;
      ++audit_.searches;
      const Result result = checker_.search(model, options);
      if (std::optional<Evidence> evidence = trials_.fault(model, result)) {
        evidence->weaker = order;
        attach_orders(*evidence, options.orders, result.sites);
        return evidence;
      }
    }
    return std::nullopt;
  }

  Audit& audit_;
  Checker& checker_;
  const SearchOptions& options_;
  const Scope& scope_;
  Trials trials_;
  OrderSearch search_;
  std::map<Site, Finding> findings_;
  Orders advice_;
};

}  // namespace

bool advise(Audit& audit, Checker& checker, const SearchOptions& options, const Scope& scope, bool try_consume) {
  audit.verdict = Verdict::verified;
  for (const Model& model : audit.models) audit.verdict = std::max(audit.verdict, model.result.verdict);
  if (audit.verdict == Verdict::error) return false;

  Adviser adviser(audit, checker, options, scope);
  bool complete = audit.verdict <= Verdict::passed;
  if (audit.verdict == Verdict::verified) {
    adviser.weaken();
    if (try_consume && !options.consume_as_acquire) adviser.try_consume();
  } else if (audit.verdict == Verdict::passed && options.engine == EngineKind::exhaustive) {
    const Model& unproven = *std::ranges::find(audit.models, Verdict::passed, verdict_of);
    audit.notes.push_back("every order is unproven, because " + unproven.name + " is not verified (" +
                          unproven.result.reason + "); --filter can leave it out");
    complete = false;
  } else if (audit.verdict == Verdict::passed) {
    adviser.weaken_each_in_turn();
  } else if (audit.verdict == Verdict::incomplete) {
    audit.notes.push_back("the program as written was not searched to the end, so every order is unproven");
  } else if (options.engine == EngineKind::exhaustive) {
    complete = adviser.repair();
  } else {
    audit.notes.push_back("only the exhaustive engine can verify a repair");
  }
  adviser.finish();
  return complete;
}

}  // namespace ordo::audit
