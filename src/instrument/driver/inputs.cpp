// What a compilation read, and how to tell later whether it would read the same again.
// Files are compared by content, since timestamps miss quick edits and restored files.
#include "instrument/driver/inputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <map>
#include <set>

#include "instrument/driver/files.h"
#include "instrument/driver/toolchain.h"

namespace ordo::driver {

namespace fs = std::filesystem;

namespace {

constexpr std::array include_variables{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
constexpr std::array other_variables{"CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "LIBRARY_PATH", "SOURCE_DATE_EPOCH"};
constexpr std::array include_flags{"-I", "-iquote", "-isystem", "-idirafter", "--include-directory="};
constexpr int deepest_include_name = 8;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::chrono::nanoseconds to_duration(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Real paths, resolving each folder once.
std::vector<fs::path> real_paths(const std::vector<std::string>& files) {
  std::map<std::string, fs::path> folders;
  std::vector<fs::path> paths;
  for (const std::string& file : files) {
    const std::size_t name = file.rfind('/') + 1;
    const auto [folder, is_new] = folders.try_emplace(file.substr(0, name));
    if (is_new) folder->second = fs::weakly_canonical(folder->first + ".");
    paths.push_back(folder->second / file.substr(name));
  }
  return paths;
}

std::set<fs::path> include_path(const std::vector<std::string>& inputs, const Command& command) {
  // `-include` looks in the working directory first.
  std::set<fs::path> folders{".", "/usr/local/include", "/usr/include"};
  for (const fs::path& file : user_files(inputs)) folders.insert(file.parent_path());
  for (const char* name : include_variables) {
    const std::string list = variable(name);
    for (const llvm::StringRef folder : llvm::split(list, ':')) folders.insert(folder.str());
  }
  for (std::size_t i = 0; i < command.size(); ++i) {
    for (const std::string_view flag : include_flags) {
      if (!command[i].starts_with(flag)) continue;
      folders.insert(command[i] == flag && i + 1 < command.size() ? command[i + 1] : command[i].substr(flag.size()));
    }
  }
  return folders;
}

void add_components(llvm::StringRef path, llvm::StringSet<>& components) {
  for (const llvm::StringRef component : llvm::split(path, '/')) components.insert(component);
}

void add_probed_names(llvm::StringRef text, llvm::StringSet<>& components) {
  constexpr llvm::StringLiteral probe = "__has_include";
  for (std::size_t at = text.find(probe); at != llvm::StringRef::npos; at = text.find(probe, at + 1)) {
    const llvm::StringRef line = text.slice(at, text.find('\n', at));
    const std::size_t open = line.find_first_of("<\"");
    if (open == llvm::StringRef::npos) continue;
    add_components(line.slice(open + 1, line.find_first_of(">\"", open + 1)), components);
  }
}

// Adds the files below `folder` whose relative path is made of `components` alone. Any name that was included is
// such a path, so a header that newly hides another shows up, while an unrelated new file does not.
void find_candidates(const fs::path& folder, const llvm::StringSet<>& components, int depth,
                     std::set<std::string>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!components.contains(entry->path().filename().native())) continue;
    std::error_code ignored;
    if (!entry->is_directory(ignored)) {
      found.insert(entry->path());
    } else if (depth < deepest_include_name) {
      find_candidates(entry->path(), components, depth + 1, found);
    }
  }
}

}  // namespace

std::vector<std::string> parse_dependency_file(std::string_view text) {
  std::vector<std::string> words(1);
  for (std::size_t i = text.find(':') + 1; i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      words.back() += text[++i];
    } else if (pair == "\\\n" || text[i] == ' ' || text[i] == '\n') {
      words.emplace_back();
    } else {
      words.back() += text[i];
    }
  }
  std::erase(words, "");
  return words;
}

std::string command_digest(const Command& command) {
  std::vector<std::string> parts = command;
  parts.push_back(fs::current_path());
  for (const char* name : include_variables) parts.push_back(variable(name));
  for (const char* name : other_variables) parts.push_back(variable(name));
  if (struct stat program{}; stat(command.front().c_str(), &program) == 0) {
    parts.push_back(std::to_string(program.st_size) + " " + std::to_string(to_duration(program.st_ctim).count()));
  }
  for (auto word = command.begin() + 1; word != command.end(); ++word) {
    // The whole word, or what follows the `=` of a flag such as -fpass-plugin=FILE.
    const fs::path named = word->substr(word->starts_with('-') ? word->find('=') + 1 : 0);
    if (std::error_code ignored; fs::is_regular_file(named, ignored)) {
      parts.push_back(digest(read_file(named).value_or("")));
    }
  }
  return digest(parts);
}

std::optional<std::string> inputs_digest(const std::vector<std::string>& inputs, const Command& command) {
  std::vector<std::string> parts = inputs;
  llvm::StringSet<> components;
  for (const std::string& input : inputs) {
    const std::optional<std::string> text = read_file(input);
    if (!text) return std::nullopt;
    parts.push_back(digest(*text));
    add_components(input, components);
    add_probed_names(*text, components);
  }
  std::set<std::string> candidates;
  for (const fs::path& folder : include_path(inputs, command)) find_candidates(folder, components, 0, candidates);
  parts.insert(parts.end(), candidates.begin(), candidates.end());
  return digest(parts);
}

bool any_changed_since(const std::vector<std::string>& inputs, std::chrono::system_clock::time_point time) {
  return std::any_of(inputs.begin(), inputs.end(), [&](const std::string& input) {
    struct stat status{};
    return stat(input.c_str(), &status) != 0 || to_duration(status.st_ctim) > time.time_since_epoch();
  });
}

std::vector<fs::path> user_files(const std::vector<std::string>& inputs) {
  std::vector<fs::path> files = real_paths(inputs);
  std::erase_if(files, is_system_file);
  return files;
}

}  // namespace ordo::driver
