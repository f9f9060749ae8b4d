// From the command line to programs: which sources there are, and which objects make up each program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/options.h"
#include "instrument/driver/builder.h"

namespace ordo::cli {

// Each file once, with its flags from the project's build followed by those after `--`.
std::vector<driver::Source> gather_sources(const Options& options);

struct Program {
  std::vector<driver::Object> objects;  // The one that defines main, then those that every program shares.

  const std::filesystem::path& source() const { return objects.front().source.file; }
  std::string fingerprint() const;
  std::vector<std::filesystem::path> user_files() const;  // Sorted.
};

// One program for each object that defines main or holds GoogleTest tests of its own. Throws if there is none.
std::vector<Program> group_into_programs(const std::vector<driver::Object>& objects);

}  // namespace ordo::cli
