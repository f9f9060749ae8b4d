// The orders in the audited files that no execution reached.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "audit/sources.h"

namespace ordo::audit {

// The compiler knows those that were compiled and never ran. Those in a template or inline function that no model
// uses, or in a branch of an #if, show only in the text. `is_system` tells which files belong to other libraries.
std::vector<Unreached> find_unreached(const Audit& audit, const Sources& sources,
                                      const std::function<bool(const std::string&)>& is_system);

}  // namespace ordo::audit
