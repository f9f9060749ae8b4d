// Applies edits to a file's text, and writes the change as a diff for `git apply`.
#pragma once

#include <set>
#include <string>

#include "audit/source_file.h"

namespace ordo::audit {

// Whether `edit` would cut into one of `edits`, other than its own copy.
bool overlaps(const std::set<Edit>& edits, const Edit& edit);

// No two edits overlap.
std::string apply_edits(const SourceFile& file, const std::set<Edit>& edits);

// The texts have the same lines, and one that has become blank is dropped. All other bytes, line ends included, are
// kept as they are.
std::string unified_diff(const std::string& relative_path, const std::string& before, const std::string& after);

}  // namespace ordo::audit
