// What a compiler or linker read, and how to tell later whether it would read the same again.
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

// The real paths of those that are not system files, in order.
std::vector<std::filesystem::path> user_files(const std::vector<std::string>& inputs);

// A digest of a command: its words, the files that they name and the working directory.
std::string command_digest(const Command& command);

// Creates `log`, and returns the variables that make a command note its questions there (see watch.h).
Variables start_watch(const std::filesystem::path& log);

struct Inputs {
  std::string questions;  // Each once.
  std::string answers;    // Their `answers_digest`.
};

// What a command asked since it `started`, other than about files in `scratch`. Nothing if the same answers might not
// give the same result again, or if they may have changed while it ran.
std::optional<Inputs> watched_inputs(const std::filesystem::path& log, const std::filesystem::path& scratch,
                                     std::chrono::system_clock::time_point started);

// A digest of the answers that the questions would get now. Nothing if one cannot be asked twice, as of a pipe.
std::optional<std::string> answers_digest(std::string_view questions);

}  // namespace ordo::driver
