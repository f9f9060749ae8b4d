// The model's clocks. They move only when a thread sleeps, times out or reads them, and what a thread reads follows
// from what happens before the reading, so it does not depend on the schedule and never goes backwards.
#pragma once

#include <cstdint>
#include <ctime>

namespace ordo::runtime {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds one_second = 1'000'000'000;

Nanoseconds read_clock();
void sleep_for(Nanoseconds duration);
// A wait has timed out at `deadline`.
void pass_deadline(Nanoseconds deadline);
// For a loop that seems to wait for the clock; each call for one loop jumps a thousand times as far.
void jump_clock();

Nanoseconds to_nanoseconds(std::int64_t seconds, std::int64_t nanoseconds);
// Marks the read of `time`.
Nanoseconds to_nanoseconds(const timespec* time);
// A deadline so far off stands for none.
bool is_forever(Nanoseconds deadline);

}  // namespace ordo::runtime
