// For the tests: the files of scenarios/ as models.
#pragma once

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>

#include "instrument/driver/builder.h"
#include "instrument/driver/toolchain.h"
#include "instrument/flags.h"
#include "runtime/search.h"

namespace ordo {

namespace fs = std::filesystem;

inline const fs::path& model(const std::string& file) {
  static driver::Builder builder(driver::Cache::of_user(), 1, [] { return false; });
  static std::map<std::string, fs::path> models;
  if (!models.contains(file)) {
    const auto flags =
        instrument::compile_flags({.resources = driver::resources(), .dependencies = file == "consume.cpp"});
    driver::Command linker = instrument::link_flags();
    linker.insert(linker.begin(), driver::lld());
    models[file] = builder.link(linker, builder.compile({{fs::path(ORDO_SCENARIOS) / file, {}}}, flags));
  }
  return models[file];
}

inline SearchOptions options_for(const std::string& scenario, bool bug = false) {
  SearchOptions options;
  options.arguments = {scenario};
  if (bug) options.arguments.emplace_back("bug");
  options.deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  options.relacy.iterations = 200;
  return options;
}

inline int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atoi(text);
}

}  // namespace ordo
