// Compiles and links through the cache.
// A compilation takes two entries: its command leads to the list of files that it read last time, and the command
// with those files' contents leads to the object. So no preprocessor run is needed to find a hit.
#include "instrument/driver/builder.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "instrument/driver/inputs.h"
#include "instrument/driver/toolchain.h"

namespace ordo::driver {

namespace fs = std::filesystem;

namespace {

void append(Command& command, const std::vector<std::string>& words) {
  command.insert(command.end(), words.begin(), words.end());
}

// Whether a `-std=` flag is for the other language, as when one set of flags serves C and C++ files.
bool is_foreign_standard(const std::string& flag, bool c) {
  return (flag.starts_with("-std=") || flag.starts_with("--std=")) && (flag.find("++") != std::string::npos) == c;
}

Command compile_command(const Source& source, const std::vector<std::string>& last_flags) {
  const bool c = is_c(source.file);
  // Flags for the linker, such as -lpthread, are welcome and unused.
  Command command{clang(), "-c", "-Qunused-arguments", "-fno-color-diagnostics", "-fno-crash-diagnostics"};
  append(command, {c ? "-std=gnu11" : "-std=gnu++20", "-x", c ? "c" : "c++"});
  for (const std::string& flag : source.flags) {
    if (!is_foreign_standard(flag, c)) command.push_back(flag);
  }
  append(command, last_flags);
  append(command, {"-idirafter", shipped_headers()});
  const bool looks_like_flag = source.file.native().starts_with('-') || source.file.native().starts_with('@');
  command.push_back(looks_like_flag ? "." / source.file : source.file);
  return command;
}

// One source on its way to being an object.
struct Compilation {
  Command command;  // Without the names of its outputs, which differ from run to run.
  fs::path output;
  std::string key;
  std::string dependencies;  // As -MD wrote them.
  std::optional<std::string> object;

  fs::path dependency_file() const { return output.native() + ".d"; }

  std::optional<std::string> object_key() const {
    const std::optional<std::string> inputs = inputs_digest(parse_dependency_file(dependencies), command);
    if (!inputs) return std::nullopt;
    return digest(std::vector{key, *inputs});
  }

  void look_up(const Cache& cache) {
    key = command_digest(command);
    dependencies = cache.get(key).value_or("");
    if (dependencies.empty()) return;
    if (const auto found = object_key()) object = cache.get(*found);
    if (object) write_file(output, *object);
  }

  void store(const Cache& cache, std::chrono::system_clock::time_point started) const {
    const auto found = object_key();
    // After an edit during the compilation, the object may not match the files as they are now.
    if (!found || any_changed_since(parse_dependency_file(dependencies), started)) return;
    cache.put(*found, *object);
    cache.put(key, dependencies);
  }
};

Object describe(const Source& source, const Compilation& compilation) {
  Object object{source,
                compilation.output,
                digest(*compilation.object),
                read_symbols(*compilation.object),
                user_files(parse_dependency_file(compilation.dependencies)),
                {}};
  std::vector<std::string> parts = portable_flags(source.flags);
  for (const fs::path& file : object.user_files) {
    std::string text = read_file(file).value_or("");
    std::erase(text, '\r');  // Git changes line ends between machines.
    parts.push_back(digest(text));
  }
  object.fingerprint = digest(parts);
  return object;
}

}  // namespace

fs::path Builder::scratch_file(const std::string& name) {
  return folder_.path() / (std::to_string(++files_made_) + "-" + name);
}

std::vector<Object> Builder::compile(const std::vector<Source>& sources, const std::vector<std::string>& last_flags) {
  std::vector<Compilation> compilations(sources.size());
  std::vector<std::size_t> missing;
  std::vector<Command> commands;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Compilation& compilation = compilations[i];
    require_source(sources[i].file);
    compilation.command = compile_command(sources[i], last_flags);
    compilation.output = scratch_file(sources[i].file.stem().native() + ".o");
    if (cache_.enabled()) compilation.look_up(cache_);
    if (compilation.object) continue;
    missing.push_back(i);
    append(commands.emplace_back(compilation.command),
           {"-MD", "-MT", "object", "-MF", compilation.dependency_file(), "-o", compilation.output});
  }

  const auto started = std::chrono::system_clock::now();
  const std::vector<Finished> finished = run_all(commands, jobs_, should_stop_);
  std::string refusal;
  for (std::size_t i = 0; i < missing.size(); ++i) {
    Compilation& compilation = compilations[missing[i]];
    compilation.object = read_file(compilation.output);
    compilation.dependencies = read_file(compilation.dependency_file()).value_or("");
    if (finished[i].status != 0 || !compilation.object || compilation.dependencies.empty()) {
      if (refusal.empty()) refusal = "cannot compile " + sources[missing[i]].file.native() + "\n" + finished[i].output;
    } else if (cache_.enabled()) {
      compilation.store(cache_, started);
    }
  }
  if (!missing.empty()) cache_.trim();
  if (!refusal.empty()) throw std::runtime_error(refusal);

  std::vector<Object> objects;
  for (std::size_t i = 0; i < sources.size(); ++i) objects.push_back(describe(sources[i], compilations[i]));
  return objects;
}

fs::path Builder::link(const Command& linker, const std::vector<Object>& objects,
                       const std::vector<std::string>& libraries) {
  const fs::path& source = objects.front().source.file;
  const fs::path result = scratch_file(source.stem());
  Command command = linker;
  append(command, libraries);
  // Only the linker knows which file a -l flag means, so such a link cannot be looked up.
  const bool cached = cache_.enabled() && std::none_of(command.begin(), command.end(),
                                                       [](const std::string& word) { return word.starts_with("-l"); });
  std::string key;
  if (cached) {
    std::vector parts{command_digest(command)};
    for (const Object& object : objects) parts.push_back(object.digest);
    key = digest(parts);
    if (const std::optional<std::string> bytes = cache_.get(key)) {
      write_file(result, *bytes);
      fs::permissions(result, fs::perms::owner_all);
      return result;
    }
  }

  command = linker;
  for (const Object& object : objects) command.push_back(object.file);
  append(command, libraries);
  append(command, {"-o", result});
  const Finished finished = run_all({command}, 1, should_stop_).front();
  const std::optional<std::string> bytes = read_file(result);
  if (finished.status != 0 || !bytes)
    throw std::runtime_error("cannot link " + source.native() + "\n" + finished.output);
  if (cached) cache_.put(key, *bytes);
  return result;
}

}  // namespace ordo::driver
