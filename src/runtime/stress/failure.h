// Turns what a round left behind into a `Failure`.
#pragma once

#include <filesystem>
#include <vector>

#include "engine/result.h"
#include "runtime/stress/server.h"
#include "runtime/stress/watchdog.h"

namespace ordo::stress {

// Of a round that ended with a finding, or with a wait `status` other than 0.
Failure describe_end(const std::filesystem::path& program, Server& server, int status);

Failure describe_hang(const std::filesystem::path& program, Server& server, const Hang& hang,
                      const std::vector<StuckThread>& threads);

}  // namespace ordo::stress
