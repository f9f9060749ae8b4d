// Joins what the compiler saw with what the text shows.
#include "audit/coverage.h"

#include <algorithm>
#include <set>

namespace ordo::audit {
namespace {

// `forwarded` holds the orders that some wrapper passes on to an atomic. A call that names one may be a call of that
// wrapper, whose site is elsewhere.
bool is_surely_atomic(const SourceFile& file, const AtomicCall& call, const AtomicNames& names,
                      const std::set<Order>& forwarded) {
  const bool could_be_container = call.orders.empty() && file.is(call.name, "clear test wait");
  if (call.is_member && names.contains(object_name(file, call))) return !could_be_container;
  if (call.orders.empty() && call.is_member && file.is(call.name, "load store exchange clear test wait")) return false;
  // After a type, it is a declaration.
  if (file.is_identifier(call.name - 1) && !file.is(call.name - 1, "return else do")) return false;
  const std::optional<Order> order = written_order(file, call, call.operation);
  if (!order) return !call.is_member || !file.is(call.name, "load store exchange clear test wait");
  return !forwarded.contains(*order) || file[call.name].ends_with("thread_fence");
}

std::set<Order> forwarded_orders(const Audit& audit, const Sources& sources,
                                 const std::function<bool(const std::string&)>& is_system) {
  std::set<Order> orders;
  for (const auto& [site, origin] : sources.origins) {
    const SourceFile& file = sources.files.at(site.position.file);
    for (const AtomicCall& call : origin.calls) {
      if (!written_order(file, call, site.operation)) orders.insert(site.order);
    }
  }
  for (const Model& model : audit.models) {
    for (const ReachedSite& reached : model.result.sites) {
      if (!sources.origins.contains(reached.site) && is_system(reached.site.position.file))
        orders.insert(reached.site.order);
    }
  }
  return orders;
}

}  // namespace

std::vector<Unreached> find_unreached(const Audit& audit, const Sources& sources,
                                      const std::function<bool(const std::string&)>& is_system) {
  std::set<Position> reached;
  for (const auto& [site, origin] : sources.origins) {
    reached.insert(site.position);
    for (const AtomicCall& call : origin.calls) reached.insert(sources.files.at(site.position.file).begin(call.name));
  }

  std::set<Position> positions;
  const auto add = [&](const SourceFile& file, const AtomicCall& call) {
    if (reached.contains(file.begin(call.name))) return;
    if (call.orders.empty()) positions.insert(file.begin(call.name));
    for (const Span order : call.orders) positions.insert(file.begin(order.first));
  };
  for (const Position& operation : sources.operations) {
    const auto file = sources.files.find(operation.file);
    if (file == sources.files.end() || reached.contains(operation)) continue;
    const std::vector<AtomicCall> calls = calls_under(file->second, operation, sources.operations);
    if (calls.empty()) positions.insert(operation);
    for (const AtomicCall& call : calls) add(file->second, call);
  }
  const std::set<Order> forwarded = forwarded_orders(audit, sources, is_system);
  for (const auto& [path, file] : sources.files) {
    for (int token = 0; token < file.size(); ++token) {
      const std::optional<AtomicCall> call = call_at(file, token);
      if (call && is_surely_atomic(file, *call, sources.names, forwarded)) add(file, *call);
    }
  }

  std::vector<Unreached> unreached;
  for (const Position& position : positions) unreached.push_back({position, ""});
  return unreached;
}

}  // namespace ordo::audit
