// Instructions are those that Clang emits for x86-64 and for ARMv8.3. The weights rank them; they are not cycles.
#include "audit/lattice.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace ordo::audit {
namespace {

using enum Order;
constexpr std::array all_orders{relaxed, consume, acquire, release, acq_rel, seq_cst};

struct Instruction {
  std::string_view name;
  int weight = 0;
};

bool is_legal(SiteOperation operation, Order order) {
  if (order == seq_cst) return true;
  if (operation == SiteOperation::store) return order == relaxed || order == release;
  if (operation == SiteOperation::load || operation == SiteOperation::exchange_failure) return !releases(order);
  return true;
}

Instruction on_x86_64(SiteOperation operation, Order order) {
  if (operation == SiteOperation::store) return order == seq_cst ? Instruction{"xchg", 20} : Instruction{"mov"};
  if (operation == SiteOperation::fence) return order == seq_cst ? Instruction{"mfence", 30} : Instruction{"nothing"};
  return {};
}

Instruction on_aarch64(SiteOperation operation, Order order) {
  // By relaxed, consume, acquire, release, acq_rel and seq_cst. Compilers treat consume as acquire.
  using Row = std::array<Instruction, all_orders.size()>;
  static constexpr Row load{{{"ldr"}, {"ldapr", 2}, {"ldapr", 2}, {}, {}, {"ldar", 4}}};
  static constexpr Row store{{{"str"}, {}, {}, {"stlr", 4}, {}, {"stlr", 4}}};
  static constexpr Row update{{{"rmw"}, {"rmw.a", 3}, {"rmw.a", 3}, {"rmw.l", 4}, {"rmw.al", 7}, {"rmw.al", 7}}};
  static constexpr Row exchange{{{"cas"}, {"casa", 3}, {"casa", 3}, {"casl", 4}, {"casal", 7}, {"casal", 7}}};
  static constexpr Row fence{
      {{"nothing"}, {"dmb ishld", 8}, {"dmb ishld", 8}, {"dmb ish", 16}, {"dmb ish", 16}, {"dmb ish", 16}}};
  static constexpr std::array by_operation{&load, &store, &update, &exchange, &exchange, &fence};
  return (*by_operation[static_cast<int>(operation)])[static_cast<int>(order)];
}

std::string change(Instruction from, Instruction to) {
  return from.name == to.name ? "" : std::string(from.name) + " -> " + std::string(to.name);
}

}  // namespace

Order order_of(const Site& site, const Orders& orders) {
  const auto found = orders.find(site);
  return found == orders.end() ? site.order : found->second;
}

std::vector<Order> orders_between(SiteOperation operation, Order floor, Order ceiling) {
  std::vector<Order> between;
  for (const Order order : all_orders) {
    const bool inside = at_least(order, floor) && at_least(ceiling, order);
    if (order == floor || order == ceiling || (inside && order != consume && is_legal(operation, order))) {
      between.push_back(order);
    }
  }
  return between;
}

std::vector<Order> steps_below(SiteOperation operation, Order order, Order floor) {
  std::vector<Order> below = orders_between(operation, floor, order);
  std::erase(below, order);
  std::vector<Order> steps;
  for (const Order step : below) {
    if (std::ranges::none_of(below, [&](Order other) { return other != step && at_least(other, step); })) {
      steps.push_back(step);
    }
  }
  return steps;
}

Order join(Order a, Order b) {
  return *std::ranges::find_if(all_orders, [&](Order order) { return at_least(order, a) && at_least(order, b); });
}

Order implied_failure_order(Order success) {
  if (success == acq_rel) return acquire;
  return success == release ? relaxed : success;
}

int cost(SiteOperation operation, Order order) {
  return on_x86_64(operation, order).weight + on_aarch64(operation, order).weight;
}

Savings savings(SiteOperation operation, Order from, Order to) {
  return {change(on_x86_64(operation, from), on_x86_64(operation, to)),
          change(on_aarch64(operation, from), on_aarch64(operation, to))};
}

}  // namespace ordo::audit
