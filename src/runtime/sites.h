// The memory orders in the user's code: which of them executions reach, and what the audit puts in their place.
#pragma once

#include <array>
#include <vector>

#include "runtime/image.h"
#include "runtime/search.h"

namespace ordo::runtime {

// A site's number in `Operation::site` is its offset in the image.
inline std::uint32_t number_of(const abi::Site* site) { return site ? address_of(site) - abi::image_base : 0; }
inline const abi::Site* site_of(std::uint32_t number) {
  return number == 0 ? nullptr : reinterpret_cast<const abi::Site*>(abi::image_base + number);
}
Position position_of(const abi::Site& site);

class Sites {
 public:
  explicit Sites(const Image& image);

  void replace_orders(const Orders& orders);
  // Notes that the order was reached, and returns the one to use.
  Order reach(const abi::Site& site, SiteOperation operation, Order written) {
    State& state = state_of(site);
    state.reached[static_cast<int>(operation)] |= 1 << static_cast<int>(written);
    return state.replacements[static_cast<int>(operation)][static_cast<int>(written)];
  }
  void name(const abi::Site& site, std::string variable) { names_[&site] = std::move(variable); }
  void note_shared(const abi::Site& site) { state_of(site).shared = true; }

  // Fills in `sites` and `unreached`; equal positions are merged later, with those of other processes.
  void report(Result& result) const;

 private:
  struct State {
    std::array<std::array<Order, 6>, 6> replacements;  // By operation, then by written order.
    std::array<std::uint8_t, 6> reached{};             // By operation; a bit for each written order.
    bool shared = false;
  };

  State& state_of(const abi::Site& site) { return states_[number_of(&site) / sizeof(abi::Site)]; }

  std::vector<const abi::Site*> atomic_sites_;
  std::vector<State> states_;
  std::map<const abi::Site*, std::string> names_;
};

}  // namespace ordo::runtime
