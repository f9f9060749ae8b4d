// Turns a recorded execution into a failure that a person can follow.
#pragma once

#include "runtime/recorder.h"

namespace ordo::runtime {

// The execution has just ended, in `run.finding` or else stuck in the way that `kind` says.
Failure explain(Recorder& recorder, FailureKind kind);

}  // namespace ordo::runtime
