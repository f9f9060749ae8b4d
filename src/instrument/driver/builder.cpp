// Compiles and links through the cache.
// A result takes two entries: its command leads to the questions that it asked last time, and the command with
// their answers leads to the result. So no preprocessor run is needed to find a hit.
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

Object describe(const Source& source, const fs::path& file, const std::string& bytes, const std::string& dependencies) {
  Object object{source, file, digest(bytes), read_symbols(bytes), user_files(parse_dependency_file(dependencies)), {}};
  std::vector<std::string> parts = portable_flags(source.flags);
  for (const fs::path& user_file : object.user_files) {
    std::string text = read_file(user_file).value_or("");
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

// One run of the compiler or the linker.
struct Builder::Step {
  Command command;
  std::string key;  // Of the command, but for the names of scratch files, which differ from run to run.
  std::vector<fs::path> outputs;
  std::string refusal;
  std::vector<std::string> results = {};  // The bytes of each output.

  std::string result_key(const std::string& answers, std::size_t output) const {
    return digest({key, answers, std::to_string(output)});
  }

  bool look_up(const Cache& cache) {
    const std::optional<std::string> questions = cache.get(key);
    const std::optional<std::string> answers = questions ? answers_digest(*questions) : std::nullopt;
    if (!answers) return false;
    std::vector<std::string> found;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      std::optional<std::string> bytes = cache.get(result_key(*answers, i));
      if (!bytes) return false;
      found.push_back(std::move(*bytes));
    }
    results = std::move(found);
    write_file(outputs.front(), results.front());
    fs::permissions(outputs.front(), fs::perms::owner_all);
    return true;
  }

  bool read_results() {
    for (const fs::path& output : outputs) results.push_back(read_file(output).value_or(""));
    return std::ranges::none_of(results, &std::string::empty);
  }

  void store(const Cache& cache, const Inputs& inputs) const {
    for (std::size_t i = 0; i < results.size(); ++i) cache.put(result_key(inputs.answers, i), results[i]);
    cache.put(key, inputs.questions);
  }

  fs::path log() const { return outputs.front().native() + ".log"; }
};

void Builder::run(std::vector<Step>& steps) {
  std::vector<Step*> missing;
  std::vector<Command> commands;
  std::vector<Variables> variables;
  for (Step& step : steps) {
    if (step.look_up(cache_)) continue;
    missing.push_back(&step);
    commands.push_back(step.command);
    if (cache_.enabled()) variables.push_back(start_watch(step.log()));
  }
  if (missing.empty()) return;

  const auto started = std::chrono::system_clock::now();
  const std::vector<Finished> finished = run_all(commands, jobs_, should_stop_, variables);
  std::string refusal;
  for (std::size_t i = 0; i < missing.size(); ++i) {
    Step& step = *missing[i];
    if (finished[i].status != 0 || !step.read_results()) {
      if (refusal.empty()) refusal = step.refusal + "\n" + finished[i].output;
    } else if (const std::optional<Inputs> inputs = watched_inputs(step.log(), folder_.path(), started)) {
      step.store(cache_, *inputs);
    }
  }
  cache_.trim();
  if (!refusal.empty()) throw std::runtime_error(refusal);
}

std::vector<Object> Builder::compile(const std::vector<Source>& sources, const std::vector<std::string>& last_flags) {
  std::vector<Step> steps;
  for (const Source& source : sources) {
    require_source(source.file);
    const Command command = compile_command(source, last_flags);
    const fs::path object = scratch_file(source.file.stem().native() + ".o");
    const fs::path dependencies = object.native() + ".d";
    steps.push_back(
        {command, command_digest(command), {object, dependencies}, "cannot compile " + source.file.native()});
    append(steps.back().command, {"-MD", "-MT", "object", "-MF", dependencies, "-o", object});
  }
  run(steps);
  std::vector<Object> objects;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    objects.push_back(describe(sources[i], steps[i].outputs[0], steps[i].results[0], steps[i].results[1]));
  }
  return objects;
}

fs::path Builder::link(const Command& linker, const std::vector<Object>& objects,
                       const std::vector<std::string>& libraries) {
  const fs::path& source = objects.front().source.file;
  const fs::path result = scratch_file(source.stem());
  Command command = linker;
  Command described = linker;
  for (const Object& object : objects) {
    command.push_back(object.file);
    described.push_back(object.digest);
  }
  append(command, libraries);
  append(command, {"-o", result});
  append(described, libraries);
  std::vector<Step> steps{{command, command_digest(described), {result}, "cannot link " + source.native()}};
  run(steps);
  return result;
}

}  // namespace ordo::driver
