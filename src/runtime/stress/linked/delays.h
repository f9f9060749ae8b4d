// Holds threads up at random, so that each round takes another course.
#pragma once

namespace ordo::stress {

// Gives the calling thread its own temperament for this round.
void choose_delays();

// Lets a new thread's siblings, or its parent, get ahead of it.
void delay_start();

// Counts an operation, and perhaps sleeps. A place that is reached often is delayed less and less, so that a long
// run is slowed little and its rare paths get the most attention.
void perturb(const void* place);

}  // namespace ordo::stress
