// Hands a replay to GDB.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ordo::cli {

// Runs ordo with `arguments` under GDB, on this terminal, and returns when the user leaves it. Whenever the program
// stops on a signal, the innermost frame in one of `user_files` is selected. Throws if GDB cannot be run.
void debug(const std::vector<std::string>& arguments, const std::vector<std::filesystem::path>& user_files);

}  // namespace ordo::cli
