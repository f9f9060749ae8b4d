// Which earlier reads a new write may revisit, so that each execution is reached once (TruSt: Kokologiannakis,
// Marmanis, Gladstein, Vafeiadis, POPL 2022).
//
// Departure from the paper: there, a waiting read is revisited by one write after another, each in the prefix of the
// next, until one ends the wait. Here the first of them turns the read into a wait, and the thread then reads the
// last one directly. `leads_to` recognises the writes whose chain would have passed through that first one.
#pragma once

#include <vector>

#include "engine/exhaustive/graph.h"

namespace ordo::engine {

// Appends the reads that the last event, a write, revisits. Its own place in modification order is ignored.
void find_revisits(const Graph& graph, std::vector<EventId>& reads);

// Whether a read that follows `previous` in its thread may take its value from `write`, given the waits before it.
bool waits_allow(const Graph& graph, EventId previous, EventId write);

}  // namespace ordo::engine
