// Random programs on one mutex, two counters and two condition variables. monitor.cpp runs them as a model, and
// ../monitor_test.cpp works out by itself what they can do.
#pragma once

#include <array>
#include <cstdint>

namespace monitor {

enum class Wait : std::uint8_t {
  none,
  predicate,   // condition.wait(lock, predicate)
  late,        // The same after the change, so that the thread has not come only to wait.
  once,        // if (!predicate) condition.wait(lock)
  outer_loop,  // The mutex is let go and taken again between a wake-up and the next look.
  timed,       // condition.wait_for(lock, time, predicate)
  posix,       // The same with pthread_cond_timedwait.
};
enum class Notify : std::uint8_t { none, one, all };

// Takes the mutex, waits until counter `awaited` is at least `least`, adds to counter `changed`, and notifies.
struct Section {
  Wait wait;
  std::uint8_t waits_on, awaited, least;
  std::uint8_t changed;
  std::int8_t change;
  Notify notify;
  std::uint8_t notifies;
  bool notifies_unlocked;
};

struct Thread {
  std::array<Section, 3> sections;
  int count;
};

struct Program {
  std::array<Thread, 3> threads;
  bool twins;  // The last two are the same.
};

// Most waiters take what they waited for and most changes are notified, or nearly every program would deadlock.
inline Program make_program(std::uint64_t seed) {
  const auto below = [&seed](unsigned limit) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::uint8_t>((seed >> 33) % limit);
  };
  Program program{};
  below(2);
  program.twins = below(3) == 0;
  const unsigned counters = 1 + below(2), conditions = 1 + below(2);
  for (Thread& thread : program.threads) {
    const bool produces = &thread == program.threads.data();
    thread.count = produces ? 2 + below(2) : 1 + below(2);
    for (Section& section : thread.sections) {
      const bool waits = below(6) < (produces ? 1 : 4);
      section.wait = !waits ? Wait::none : below(2) == 0 ? Wait::predicate : static_cast<Wait>(1 + below(6));
      section.awaited = below(counters);
      section.waits_on = section.awaited % conditions;
      section.least = 1 + below(4) / 3;
      section.changed = waits && below(4) != 0 ? section.awaited : below(counters);
      section.change = static_cast<std::int8_t>(waits ? below(3) - 1 : 1 + below(4) / 3);
      section.notify = below(8) < (waits ? 4 : 1) ? Notify::none : below(3) == 0 ? Notify::all : Notify::one;
      section.notifies = section.changed % conditions;
      section.notifies_unlocked = below(2) == 0;
    }
  }
  if (program.twins) program.threads[2] = program.threads[1];
  return program;
}

}  // namespace monitor
