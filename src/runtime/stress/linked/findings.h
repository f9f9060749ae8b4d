// Ends a round with a failure, leaving the evidence on the board.
#pragma once

#include "runtime/stress/board.h"

namespace ordo::stress {

void catch_signals();
// Lets the calling thread report its own stack overflow.
void use_signal_stack();

// The finding to fill in. Only the first caller in a round returns.
Finding& open_finding();
// The same, with the calling thread and its stack as the first access.
Finding& open_finding_here();
[[noreturn]] void close_finding(Found what);

// With a test framework's message.
[[noreturn]] void fail_test(const char* message);

}  // namespace ordo::stress
