// The engine that leaves scheduling and the memory model to Relacy. It finds bugs and proves nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "engine/engine.h"

namespace ordo::engine {

enum class RelacySearch : std::uint8_t { random, bounded, full };

struct RelacyOptions {
  RelacySearch search = RelacySearch::random;
  std::uint64_t iterations = 20'000;  // Of the random search.
  int context_bound = 2;              // Preemptions in the bounded search.
  std::uint64_t seed = 0;
};

// With a `replay` token, the engine runs that one execution.
std::unique_ptr<Engine> make_relacy(const RelacyOptions& options, int max_steps, const std::string& replay);

}  // namespace ordo::engine
