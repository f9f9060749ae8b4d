// Finds double frees and leaks, which ThreadSanitizer does not look for.
#pragma once

namespace ordo::stress {

// Call before the program's own code runs.
void watch_heap();

}  // namespace ordo::stress
