// How many rounds of a loop an execution needs. If none needs all that are allowed, more would show nothing new: the
// first execution to need more has a prefix that needs just these.
//
// A round is needed if it changes memory, or if something that is needed sees what it wrote. A prefix may end inside a
// round that later comes to nothing, so each round in turn is taken as needed too. One chain is cut short, because
// readers that count themselves in and out of a lock make it endless: where a needed round sees others only through
// additions that cancel, those count as one round of each kind.
#pragma once

#include <span>

#include "engine/exhaustive/cycles.h"

namespace ordo::engine {

// The greatest number of rounds of one kind. `pending` holds each thread's next operation, or null.
int rounds_needed(const Graph& graph, std::span<const Operation* const> pending, const Allowance& allowance);

}  // namespace ordo::engine
