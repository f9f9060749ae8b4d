// The compiler and linker arguments that turn sources into a program for `ordo stress`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ordo::stress {

// `resources` is ordo's own folder. These go after the user's flags, and leave the user's -O alone.
std::vector<std::string> compile_flags(const std::filesystem::path& resources);

// For `clang`, after the objects.
std::vector<std::string> link_flags(const std::filesystem::path& resources);

}  // namespace ordo::stress
