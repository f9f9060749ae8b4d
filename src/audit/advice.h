// Decides the order that each audited site needs, and gathers the evidence.
#pragma once

#include <functional>
#include <string>

#include "audit/audit.h"
#include "audit/checker.h"

namespace ordo::audit {

// Whether the orders in a file are audited.
using Scope = std::function<bool(const std::string& file)>;

// Reads `audit.models` and fills in the verdict, the sites and the notes; the sources are not read. A verified program
// is weakened and a failing one repaired. Under Relacy each order is weakened in turn, and none is advised.
// Returns whether the sites are all that the models reach, which is not so if a search ended early.
bool advise(Audit& audit, Checker& checker, const SearchOptions& options, const Scope& scope, bool try_consume);

}  // namespace ordo::audit
