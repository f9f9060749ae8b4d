// Lets one model, and so one compile, hold several claims.
#pragma once

#include <ordo/model.h>

namespace models {

// Runs one of the claims. The exhaustive search tries each.
template <class... Claims>
void choose(Claims... claims) {
  void (*const table[])() = {claims...};
  table[ordo_choose(static_cast<int>(sizeof...(claims)))]();
}

}  // namespace models
