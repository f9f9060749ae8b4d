// For scenarios whose bug is that two things happen at once.
#pragma once

#include <thread>

// Runs both at once with the bug, and one after the other without.
void overlap(bool bug, auto first, auto second) {
  std::jthread other(first);
  if (!bug) other.join();
  second();
}
