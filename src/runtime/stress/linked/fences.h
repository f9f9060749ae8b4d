// Fences for ThreadSanitizer, which ignores them.
//
// Each release is also made on a token that belongs to the atomic's address, and each release fence on a token that
// belongs to the thread. An acquire, or an acquire fence after a relaxed read, acquires the tokens of what was read.
// Tokens only accumulate and may be shared, so this can add an edge that C++ lacks but never leaves one out.
#pragma once

#include "engine/order.h"

namespace ordo::stress {

// Before the write takes effect.
void note_write(const volatile void* address, Order order);
// After the read. ThreadSanitizer has itself dealt with an acquire of the latest value, but not of a `stale` one.
void note_read(const volatile void* address, Order order, bool stale);
void note_fence(Order order);

}  // namespace ordo::stress
