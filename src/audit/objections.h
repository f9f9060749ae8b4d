// What `--strict` objects to, and the `ordo-waive:` comments that answer it.
#pragma once

#include "audit/sources.h"

namespace ordo::audit {

// Fills in the waivers and the objections. A waiver that covers nothing is objected to only if the audit
// `is_complete`: otherwise its finding may simply not have been made.
void raise_objections(Audit& audit, const Sources& sources, bool is_complete);

}  // namespace ordo::audit
