// Sleeping on an address until another thread notifies it: atomic waits and futexes.
#pragma once

namespace ordo::runtime {

// A waiter makes itself known, looks at the value once more, and then sleeps or does not.
void enter_wait(const volatile void* object);
void finish_wait(const volatile void* object, bool sleep, bool timed);
void notify_waiters(const volatile void* object, bool all);

}  // namespace ordo::runtime
