// Turns the advice into edits, and the edits into a patch that has been compiled and verified.
#pragma once

#include "audit/sources.h"

namespace ordo::audit {

// Gives each change that is not waived its edits, or the reason that it is manual.
void plan_edits(Audit& audit, const Sources& sources);

// Sets `audit.patch`, or adds a note that says why there is none.
void make_patch(Audit& audit, Sources& sources, Checker& checker, const SearchOptions& options);

}  // namespace ordo::audit
