// Where ordo's own files and the programs that it drives are. An installation can be moved as a whole.
#pragma once

#include <filesystem>
#include <string>

namespace ordo::driver {

std::filesystem::path own_executable();

// PREFIX/lib/ordo and PREFIX/include, for PREFIX/bin/ordo.
std::filesystem::path resources();
std::filesystem::path shipped_headers();

// These throw if the program is not installed.
std::filesystem::path find_program(const std::string& name);
std::filesystem::path clang();
std::filesystem::path lld();

// Whether a file, given by its real path, belongs to the operating system, the compiler or an installed ordo.
bool is_system_file(const std::filesystem::path& file);

}  // namespace ordo::driver
