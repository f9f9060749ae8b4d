// Tells whether an expression is a statement of its own, and deletes one.
#pragma once

#include <vector>

#include "audit/source_file.h"

namespace ordo::audit {

// Whether nothing uses the expression's value: it is a statement, or the last clause of a `for`. False if in doubt.
bool is_discarded(const SourceFile& file, Span expression);

// Edits that remove the expression and its semicolon but keep its lines. None if it is not plainly one statement among
// others, as when it is the body of an `if`.
std::vector<Edit> delete_statement(const SourceFile& file, Span expression);

}  // namespace ordo::audit
