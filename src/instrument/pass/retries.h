// Loops that try a compare-exchange again. A round that lost to another thread need not be explored if the next
// round starts as the first would have, had it come a little later. The runtime decides that (runtime/retries.h)
// from what is found here.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace ordo::pass {

struct Retry {
  bool possible = false;
  // A register whose first value comes from an atomic load that nothing else uses; it may hold the expected value.
  llvm::PHINode* expected = nullptr;
};

// Also marks the writes that each round makes before its first branch, since the next round overwrites them.
Retry find_retry(const llvm::Loop& loop);

}  // namespace ordo::pass
