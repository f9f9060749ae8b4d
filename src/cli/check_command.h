// `ordo check`: searches each model, or replays one execution.
#pragma once

#include "cli/session.h"

namespace ordo::cli {

// Adds at least one result to the session, or throws.
void run_check(Session& session);

}  // namespace ordo::cli
