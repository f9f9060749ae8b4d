// The orders that an operation can take, and what each costs on x86-64 and AArch64.
#pragma once

#include <vector>

#include "audit/audit.h"
#include "runtime/search.h"

namespace ordo::audit {

constexpr bool is_exchange(SiteOperation operation) {
  return operation == SiteOperation::exchange_success || operation == SiteOperation::exchange_failure;
}

// The order that `site` has under `orders`.
Order order_of(const Site& site, const Orders& orders);

// Every legal order from `floor` up to `ceiling`, weakest and cheapest first. Consume appears only as a bound.
std::vector<Order> orders_between(SiteOperation operation, Order floor, Order ceiling);

// The strongest legal orders that are weaker than `order` and no weaker than `floor`.
std::vector<Order> steps_below(SiteOperation operation, Order order, Order floor = Order::relaxed);

// The weakest order that gives all that `a` and `b` do.
Order join(Order a, Order b);

// The failure order of a compare-exchange that is given only `success`.
Order implied_failure_order(Order success);

// A weight for both processors together. It never falls as the order gets stronger.
int cost(SiteOperation operation, Order order);

// For a compare-exchange, pass the join of its two orders: it is one instruction.
Savings savings(SiteOperation operation, Order from, Order to);

}  // namespace ordo::audit
