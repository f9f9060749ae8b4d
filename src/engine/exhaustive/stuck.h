// Decides what it means that no thread can take a step.
//
// The threads are stuck for real if the execution can go on like this for ever: the last round of each loop reads
// only what such rounds wrote, or the last write before them, and leaves memory as it found it. The rounds may be cut
// anywhere, which finds threads that turn each other away. Fairness is strong: a thread that a lock or
// compare-exchange would let through again and again is not stuck.
#pragma once

#include <span>

#include "engine/exhaustive/graph.h"

namespace ordo::engine {

// `complete`, `abandoned`, `deadlock` or `livelock`. `pending` holds each live thread's next operation.
Ending judge_ending(const Graph& graph, std::span<const Operation* const> pending, bool loud_stores);

}  // namespace ordo::engine
