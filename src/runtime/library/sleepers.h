// Waits that end by a notification. Beside each object is a word with a bit for each sleeper.
//
// Any wait may end spuriously, so all that a thread can do after it is found by not sleeping at all. Really sleeping is
// explored only for the deadlock that may come of it. A sleeper that is woken and leaves its loop is `covered`, unless
// it used up a notification while another sleeper got none.
#pragma once

#include "runtime/atomics.h"

namespace ordo::runtime {

enum class Wake : std::uint8_t { undecided, timeout, spurious, notification };

// How the present wait ends. With `rests`, a notification stands for resting (runtime/rests.h).
Wake choose_wake(bool timed, bool rests = false);

// Returns the sleepers as they were.
Value change_sleepers(const volatile void* object, Update update, Value operand, Order order,
                      const char* action = nullptr);
// Returns whether others sleep on.
bool sleep_on(const volatile void* object, Order order, bool timed);
void wake_one_of(const volatile void* object, Value sleepers, Order order);

// A woken thread goes on, and does not sleep again in the same state.
void give_up_sleeping();

}  // namespace ordo::runtime
