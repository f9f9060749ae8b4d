// Runs a program many times on real threads under ThreadSanitizer, each round disturbed in its own way.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "engine/result.h"
#include "runtime/search.h"

namespace ordo::stress {

struct StressOptions {
  // If unset: 500 rounds, or as many as start within 10 seconds, or 20 if none of them starts a thread.
  std::optional<std::uint64_t> rounds;
  double watchdog_seconds = 10;
};

// `program` was built with the arguments of flags.h. Of `search`, this takes the jobs, the arguments, the replay, the
// outputs, the leaks and the progress callback. A replay repeats its one seed as the rounds of a search would go.
Result stress(const std::filesystem::path& program, const StressOptions& options, std::uint64_t seed,
              const SearchOptions& search, const std::function<bool()>& should_stop);

}  // namespace ordo::stress
