// RC11 forbids cycles in program order and reads-from; C++ and Arm allow them. A read and a write are a
// load-buffering pair if only that rule keeps the read from seeing the write: the read is in the write's prefix, and
// coherence would let it read the write, its own write (if it has one) moving after that write.
#pragma once

#include <vector>

#include "engine/exhaustive/graph.h"

namespace ordo::engine {

// Adds to `pairs` those that end in `write` and are not yet there.
void find_load_buffering(const Graph& graph, EventId write, std::vector<LoadBuffering>& pairs);

}  // namespace ordo::engine
