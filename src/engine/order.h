// Memory orders, numbered as the compiler's __ATOMIC_* constants are.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ordo {

enum class Order : std::uint8_t { relaxed, consume, acquire, release, acq_rel, seq_cst };

constexpr bool acquires(Order order) { return order == Order::acquire || order >= Order::acq_rel; }
constexpr bool releases(Order order) { return order >= Order::release; }

// Whether `strong` gives every guarantee that `weak` does.
constexpr bool at_least(Order strong, Order weak) {
  if (weak == Order::seq_cst) return strong == weak;
  if (weak == Order::consume) return strong == weak || acquires(strong);
  return acquires(strong) >= acquires(weak) && releases(strong) >= releases(weak);
}

constexpr std::string_view name(Order order) {
  constexpr std::array names{"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  return names[static_cast<int>(order)];
}

}  // namespace ordo
