// Turns a stressed program's addresses into source positions and names, with llvm-symbolizer.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/result.h"
#include "runtime/stress/board.h"

namespace ordo::stress {

// Only the user's frames, innermost first.
std::vector<std::vector<Frame>> user_frames(const std::filesystem::path& program,
                                            const std::vector<const Stack*>& stacks);

// The global variable at `address`, or nothing.
std::string variable_at(const std::filesystem::path& program, const void* address);

}  // namespace ordo::stress
