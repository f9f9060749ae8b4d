#include "runtime/sites.h"

namespace ordo::runtime {

Position position_of(const abi::Site& site) { return {site.file(), static_cast<int>(site.line), site.column}; }

Sites::Sites(const Image& image) {
  for (const abi::Module& module : image.modules()) {
    for (const abi::Site& site : module.sites) {
      if (site.role == abi::Role::atomic || site.role == abi::Role::update_loop) atomic_sites_.push_back(&site);
    }
    states_.resize(std::max(states_.size(), number_of(module.sites.end()) / sizeof(abi::Site)));
  }
}

void Sites::replace_orders(const Orders& orders) {
  for (const abi::Site* site : atomic_sites_) {
    State& state = state_of(*site);
    state.replacements.fill(
        {Order::relaxed, Order::consume, Order::acquire, Order::release, Order::acq_rel, Order::seq_cst});
    if (orders.empty()) continue;
    const Position position = position_of(*site);
    for (auto entry = orders.lower_bound({position, SiteOperation::load, Order::relaxed});
         entry != orders.end() && entry->first.position == position; ++entry) {
      state.replacements[static_cast<int>(entry->first.operation)][static_cast<int>(entry->first.order)] =
          entry->second;
    }
  }
}

void Sites::report(Result& result) const {
  for (const abi::Site* site : atomic_sites_) {
    const State& state = states_[number_of(site) / sizeof(abi::Site)];
    if (state.reached == State().reached) result.unreached.push_back(position_of(*site));
    const auto named = names_.find(site);
    for (std::size_t i = 0; i < state.reached.size(); ++i) {
      const auto operation = static_cast<SiteOperation>(i);
      for (int order = 0; order <= static_cast<int>(Order::seq_cst); ++order) {
        if ((state.reached[i] >> order & 1) == 0) continue;
        result.sites.push_back({{position_of(*site), operation, static_cast<Order>(order)},
                                *site->variable() == 0 && named != names_.end() ? named->second : site->variable(),
                                state.shared || operation == SiteOperation::fence});
      }
    }
  }
}

}  // namespace ordo::runtime
