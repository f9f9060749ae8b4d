// `ordo stress`.
#pragma once

#include "cli/session.h"

namespace ordo::cli {

void run_stress(Session& session);

}  // namespace ordo::cli
