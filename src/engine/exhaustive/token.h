// An execution as text: runs of events by one thread, `THREAD.COUNT[.DETOUR]` in base 36, joined by dashes.
// Every event takes the usual choice (the last write, the last place, 0) except the last of a run, which is DETOUR
// away from it. Waits are left out, so a token names the same execution under any memory orders.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/exhaustive/cycles.h"
#include "engine/exhaustive/graph.h"

namespace ordo::engine {

struct Move {
  ThreadId thread = 0;
  // Read: twice the number of later writes, plus 1 for a spurious failure. Write: the number of later writes.
  // Otherwise the choice itself.
  std::uint32_t detour = 0;
};

std::string make_token(const Graph& graph);
std::optional<std::vector<Move>> parse_token(std::string_view token);

// Whether threads are stuck depends on where their loops were stopped, so such a token begins with its allowance.
std::string allowance_prefix(const Allowance& allowance);
// Leaves a damaged one in place.
Allowance take_allowance(std::string_view& token);

}  // namespace ordo::engine
