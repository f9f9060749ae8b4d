// Turns `x = 1`, `x++`, `x += 2` and `if (x)` into calls that take an order, in C++ and in C.
#pragma once

#include <vector>

#include "audit/atomic_syntax.h"

namespace ordo::audit {

// `token` is where the compiler places the expression. No edits if the call might mean something else.
std::vector<Edit> rewrite_operator(const SourceFile& file, int token, SiteOperation operation, Order order,
                                   const AtomicNames& names);

// Such tokens within a macro's arguments, for which the compiler gives no position.
std::vector<int> operators_within(const SourceFile& file, Span span, SiteOperation operation, const AtomicNames& names);

}  // namespace ordo::audit
