// The functions of GoogleTest's compiled library that a model may call: they format and compare, and keep no state.
// ordo links that library itself. Whatever else a model needs of it is in include/gtest/ordo/, or is refused.
#pragma once

#include "runtime/library/library.h"

namespace ordo::runtime {

// Those that are replaced.
void bind_googletest(Bindings& bindings);

// What the model is to call for any other: `function` itself, a stand-in that first marks its accesses, or null.
const void* googletest_helper(const char* symbol, const void* function);

}  // namespace ordo::runtime
