// The compiler and linker arguments that turn a source file into a model.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ordo::instrument {

struct Instrumentation {
  // Holds the pass plugin, `ordo-pass.so`, and the headers that a model sees first, `include/`.
  std::filesystem::path resources;
  bool dependencies = false;  // Follow data dependencies, for consume.
  bool debugger = false;      // Keep variables and full debug information.
};

// For `clang -c`. They go after the user's flags, and override -O, -g, -fsanitize and NDEBUG.
std::vector<std::string> compile_flags(const Instrumentation& instrumentation);

// For `ld.lld`, before the objects. The model needs no start files and none of the standard libraries.
std::vector<std::string> link_flags();

}  // namespace ordo::instrument
