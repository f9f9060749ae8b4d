// The functions of GoogleTest's compiled library that a model may call: they format and compare, and keep no state.
// ordo links that library itself. Whatever else a model needs of it is in include/gtest/ordo/, or is refused.
#pragma once

#include "runtime/library/library.h"

namespace ordo::runtime {

// Those that read the program's memory even when the assertion holds.
void bind_googletest(Bindings& bindings);

// Whether the function is one of the rest, which can be called as they are.
bool is_googletest_helper(const char* symbol);

}  // namespace ordo::runtime
