// What a compilation read, and how to tell later whether it would read the same again.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "instrument/driver/process.h"

namespace ordo::driver {

// The prerequisites of the one rule that `clang -MD` writes.
std::vector<std::string> parse_dependency_file(std::string_view text);

// A digest of a command: its program's identity, its words, the files that they name, the working directory and the
// environment variables that a compiler or linker reads.
std::string command_digest(const Command& command);

// A digest of the files' names and contents, and of every file on the command's include path that could take the
// place of one of them or satisfy a `__has_include` in them. Nothing if a file cannot be read.
std::optional<std::string> inputs_digest(const std::vector<std::string>& inputs, const Command& command);

// A timestamp may lag by one tick of the kernel, which is less than a compiler takes to open its first file.
bool any_changed_since(const std::vector<std::string>& inputs, std::chrono::system_clock::time_point time);

// The real paths of those that are not system files, in order.
std::vector<std::filesystem::path> user_files(const std::vector<std::string>& inputs);

}  // namespace ordo::driver
