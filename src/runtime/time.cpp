#include "runtime/time.h"

#include <algorithm>

#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

constexpr Nanoseconds start_time = 1'700'000'000 * one_second;
constexpr Nanoseconds longest = 1'000'000'000 * one_second;
constexpr Nanoseconds tick = 1'000;

void advance(Nanoseconds duration) {
  Thread& thread = *run.current;
  const engine::Time now = run.accessor.clock[thread.id];
  if (thread.elapsed.empty() || thread.elapsed.back().first != now) {
    thread.elapsed.emplace_back(now, thread.elapsed.empty() ? 0 : thread.elapsed.back().second);
  }
  thread.elapsed.back().second =
      std::min(thread.elapsed.back().second + std::clamp<Nanoseconds>(duration, 0, longest), longest);
  thread.loops.note_residue();
}

}  // namespace

// The library reads the clock to turn a duration into a deadline and back. It gets the thread's last reading, so
// that a loop around a timed wait comes back to the same state.
Nanoseconds read_clock() {
  Thread& thread = *run.current;
  if (!called_directly()) {
    return start_time + thread.last_reading + std::exchange(thread.overshoot, 0);
  }
  note_fixed_input("the clock");
  thread.loops.note_clock_read();
  run.waits->note_clock_read();
  advance(tick);
  Nanoseconds total = 0;
  for (const Thread* other : run.live) {
    const auto seen = std::ranges::partition_point(other->elapsed, [&](const auto& entry) {
      return other == &thread || entry.first < run.accessor.clock[other->id];
    });
    if (seen != other->elapsed.begin()) total = std::min(total + seen[-1].second, 2 * longest);
  }
  thread.overshoot = 0;
  return start_time + (thread.last_reading = total);
}

void sleep_for(Nanoseconds duration) {
  advance(duration);
  run.current->overshoot = std::clamp<Nanoseconds>(duration, 0, longest);
}

void pass_deadline(Nanoseconds deadline) { sleep_for(deadline - start_time - run.current->last_reading); }

void jump_clock() {
  Nanoseconds jump = one_second / 1000;
  for (int i = 0; i < run.current->loops.clock_jumps(); ++i) jump *= 1000;
  advance(jump);
}

Nanoseconds to_nanoseconds(std::int64_t seconds, std::int64_t nanoseconds) {
  constexpr std::int64_t limit = INT64_MAX / one_second - 2;
  return std::clamp<std::int64_t>(seconds, 0, limit) * one_second +
         std::clamp<std::int64_t>(nanoseconds, 0, one_second);
}

Nanoseconds to_nanoseconds(const timespec* time) {
  will_read(time, sizeof *time);
  return to_nanoseconds(time->tv_sec, time->tv_nsec);
}

bool is_forever(Nanoseconds deadline) { return deadline > start_time + 3 * longest; }

}  // namespace ordo::runtime
