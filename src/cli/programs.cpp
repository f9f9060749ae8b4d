// From the command line to programs: which sources there are, and which objects make up each program.
#include "cli/programs.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "cli/googletest.h"

namespace ordo::cli {

namespace fs = std::filesystem;

std::vector<driver::Source> gather_sources(const Options& options) {
  const std::vector<fs::path> files(options.files.begin(), options.files.end());
  std::vector<driver::Source> listed;
  for (const fs::path& file : files) {
    driver::require_source(file);
    listed.push_back({file, {}});
  }
  if (!options.build_folder.empty()) listed = driver::from_compile_commands(options.build_folder, files);
  for (const std::string& description : options.target_files) {
    const std::vector<driver::Source> more = driver::from_target_file(description);
    listed.insert(listed.end(), more.begin(), more.end());
  }

  const std::vector<std::string> flags = driver::expand_response_files(options.flags);
  std::vector<driver::Source> sources;
  std::set<fs::path> seen;
  for (driver::Source& source : listed) {
    if (!seen.insert(fs::weakly_canonical(source.file)).second) continue;
    source.flags.insert(source.flags.end(), flags.begin(), flags.end());
    sources.push_back(std::move(source));
  }
  googletest::use_own_copy(sources, /*as_models=*/options.command != "stress");
  return sources;
}

std::string Program::fingerprint() const {
  std::vector<std::string> parts;
  for (const driver::Object& object : objects) parts.push_back(object.fingerprint);
  return driver::digest(parts);
}

std::vector<fs::path> Program::user_files() const {
  std::set<fs::path> files;
  for (const driver::Object& object : objects) files.insert(object.user_files.begin(), object.user_files.end());
  return {files.begin(), files.end()};
}

std::vector<Program> group_into_programs(const std::vector<driver::Object>& objects) {
  const auto starts_program = [&](const driver::Object& object) {
    return object.symbols.defined.contains("main") || googletest::stands_alone(object, objects);
  };
  std::vector<Program> programs;
  for (const driver::Object& object : objects) {
    if (starts_program(object)) programs.push_back({{object}});
  }
  if (programs.empty()) {
    throw std::runtime_error(objects.size() == 1 ? objects.front().source.file.native() + " does not define main"
                                                 : "none of the files defines main");
  }
  for (Program& program : programs) {
    std::remove_copy_if(objects.begin(), objects.end(), std::back_inserter(program.objects), starts_program);
  }
  return programs;
}

}  // namespace ordo::cli
