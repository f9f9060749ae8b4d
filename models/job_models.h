// What the models of the job system and the pool share.
#pragma once

#include <cassert>
#include <memory>
#include <thread>

#include <ordo/job_system.h>
#include <ordo/model.h>

#include "choose.h"

namespace models {

// Threads sleep at once and no clock is read. A model that is about one of these settings varies it.
inline constexpr ordo::Tuning no_spinning{.idle_spins = 0, .lock_spins = 0, .wake_cost{}};

inline unsigned zero_to_two() { return static_cast<unsigned>(ordo_choose(3)); }

// Waits without helping, so a lost wake-up is never covered up by the owner.
inline void watch(ordo::JobList& list) {
  while (!list.poll()) std::this_thread::yield();
}

inline void poll_and_destroy(unsigned workers, const ordo::Tuning& tuning) {
  ordo::JobSystem system(workers, tuning);
  auto list = std::make_unique<ordo::JobList>();
  int results[2] = {};
  for (int& result : results) list->add([&result] { ++result; });
  list->signal();
  system.submit(*list);
  watch(*list);
  list.reset();
  assert(results[0] == 1 && results[1] == 1);
}

// Whether action() throws an Error.
template <class Error>
bool throws(auto action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

}  // namespace models
