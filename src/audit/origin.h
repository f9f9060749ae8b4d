// Finds the text behind a site, and the edits that give it another order.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "audit/atomic_syntax.h"
#include "runtime/search.h"

namespace ordo::audit {

// The compiler puts everything in a macro's arguments at the macro's name, so one site can be several operations.
struct Origin {
  Position position;  // Of the order where one is written, else of the operation.
  std::vector<AtomicCall> calls;
  std::vector<int> operators;  // The `=` of `x = 1`, the `++` of `x++`, the operand of `if (x)`.
};

// The edits, or else why a person has to make the change.
struct Rewrite {
  std::vector<Edit> edits;
  std::string manual;
};

// The atomic calls that the compiler would place at `position`. Those at another of the `taken` positions are not.
std::vector<AtomicCall> calls_under(const SourceFile& file, const Position& position, const std::set<Position>& taken);

// `taken` holds the position of every atomic operation that was compiled.
Origin find_origin(const SourceFile& file, const Site& site, const AtomicNames& names, const std::set<Position>& taken);

// Gives `site` its order in `wanted`, which also has that of the other half of a compare-exchange.
// The edits keep the file's spelling, and never add or remove a line. A needless fence is deleted where it can be.
Rewrite rewrite(const SourceFile& file, const Site& site, const Origin& origin, const AtomicNames& names,
                const Orders& wanted);

}  // namespace ordo::audit
