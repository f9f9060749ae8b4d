// `ordo audit`: finds the memory order that each line needs.
#pragma once

#include "cli/session.h"

namespace ordo::cli {

void run_audit(Session& session);

}  // namespace ordo::cli
