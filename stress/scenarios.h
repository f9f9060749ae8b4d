// One round of each stress scenario. In all of them the primitive under test is the only thing that orders real
// rasterizer work, so a missing edge is a data race, a wrong picture, or both.
#pragma once

#include "rounds.h"

namespace ordo::stress {

/// The shipped tile and lock schedules, reused across scenes and sizes.
void schedules(Random& random);

/// Frames from several owners on one job system: sync points, dependencies, priorities, nested loops, shutdown.
void job_lists(Random& random);

/// Tiles enqueued from several threads while the pool is stopped or destroyed.
void thread_pool(Random& random);

/// Threads claim a frame's items from plain counters behind one fetch lock.
void fetch_lock(Random& random);

/// Workers sleep on signals between a frame's stages.
void signals(Random& random);

/// A writer renders straight into the buffer's slots while a reader checks them.
void triple_buffer(Random& random);

/// The four threads of the window, at random rates, ended at a random moment by either end or by an exception.
void live_view(Random& random);

}  // namespace ordo::stress
