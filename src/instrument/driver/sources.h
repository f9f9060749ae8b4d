// Source files with their compiler flags, from the command line or from a project's build.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ordo::driver {

struct Source {
  std::filesystem::path file;
  std::vector<std::string> flags;
};

// A `.c` file is C, and any other is C++.
bool is_c(const std::filesystem::path& file);

// Whether the extension is that of a C or C++ source or header.
bool is_source_name(const std::filesystem::path& file);

// Throws, naming the cause, unless `file` is a readable file that could be source code.
void require_source(const std::filesystem::path& file);

// Replaces each `@FILE` by the flags in that file, and spellings such as `-Wp,-DNAME` by the usual ones.
std::vector<std::string> expand_response_files(const std::vector<std::string>& flags);

// The flags, of a GCC or Clang command, that decide what a source means: include paths, macros, the standard and the
// like. Paths are made absolute from `directory`.
std::vector<std::string> meaningful_flags(const std::vector<std::string>& flags,
                                          const std::filesystem::path& directory);

// Those of the `meaningful_flags` that name no path, and so are the same on every machine.
std::vector<std::string> portable_flags(const std::vector<std::string>& flags);

// Each file with its flags from the compile_commands.json in (or at) `build`. A file that is not listed takes those
// of the nearest listed file in its language.
std::vector<Source> from_compile_commands(const std::filesystem::path& build,
                                          const std::vector<std::filesystem::path>& files);

// Reads a target's description, as `ordo_add_model` writes it. It has one item a line: the folder that paths start
// from, the target's files, `--`, and their flags. Files other than C and C++ sources are left out.
std::vector<Source> from_target_file(const std::filesystem::path& description);

}  // namespace ordo::driver
