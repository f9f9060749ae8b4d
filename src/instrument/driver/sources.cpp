// Source files with their compiler flags, from the command line or from a project's build.
#include "instrument/driver/sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/StringSaver.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "instrument/driver/files.h"

namespace ordo::driver {

namespace fs = std::filesystem;

namespace {

using Words = std::vector<std::string>;

// Flags with a value, attached or in the next word.
constexpr std::array path_flags{"-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "--sysroot="};
constexpr std::array macro_flags{"-D", "-U"};
// Flags whose next word is not a flag of ours, whatever it looks like.
constexpr std::array skipped_pairs{"-Xclang", "-mllvm", "-include-pch", "-Xlinker", "-Xassembler", "-o"};
// -fNAME and -fno-NAME.
constexpr std::array language_features{"exceptions",
                                       "rtti",
                                       "char8_t",
                                       "signed-char",
                                       "unsigned-char",
                                       "short-enums",
                                       "short-wchar",
                                       "wrapv",
                                       "strict-aliasing",
                                       "ms-extensions",
                                       "sized-deallocation",
                                       "aligned-new",
                                       "access-control",
                                       "threadsafe-statics",
                                       "common",
                                       "openmp",
                                       "coroutines",
                                       "blocks",
                                       "elide-constructors",

                                       "gnu-keywords",
                                       "operator-names",
                                       "pack-struct",
                                       "fast-math",
                                       "finite-math-only",
                                       "delete-null-pointer-checks",
                                       "strict-overflow",
                                       "use-cxa-atexit"};
// Those that define the macros by which code picks an instruction set.
constexpr std::array dialect_prefixes{"-std=",    "--std=",   "-march=",  "-mcx16",    "-msse",   "-mssse",
                                      "-mavx",    "-mbmi",    "-mfma",    "-mpopcnt",  "-mlzcnt", "-mno-sse",
                                      "-mno-avx", "-mno-bmi", "-mno-fma", "-mno-cx16", "-pthread"};
// The long names of flags, whose value follows `=` or is the next word.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> long_names{{{"--define-macro", "-D"},
                                                                                   {"--undefine-macro", "-U"},
                                                                                   {"--include-directory", "-I"},
                                                                                   {"--include", "-include"},
                                                                                   {"--imacros", "-imacros"},
                                                                                   {"--sysroot", "--sysroot="}}};
constexpr std::array source_extensions{".c", ".cc", ".cpp", ".cxx", ".c++", ".C"};
constexpr std::array header_extensions{".h", ".hh", ".hpp", ".hxx"};
constexpr std::array binary_extensions{".o", ".a", ".so"};

bool is_in(std::string_view word, const auto& list) { return std::find(list.begin(), list.end(), word) != list.end(); }

// The first entry that `word` starts with, or nothing.
std::string_view prefix_of(std::string_view word, const auto& list) {
  const auto found = std::find_if(list.begin(), list.end(), [&](const char* entry) { return word.starts_with(entry); });
  return found == list.end() ? "" : *found;
}

bool is_language_feature(llvm::StringRef flag) {
  return (flag.consume_front("-fno-") || flag.consume_front("-f")) && is_in(flag.split('=').first, language_features);
}

// Gives the preprocessor's flags their usual names, however they are passed to it. Other flags stay as they are.
Words in_usual_spelling(const Words& flags) {
  const auto is_usual = [](const std::string& flag) {
    return !is_in(flag, skipped_pairs) &&
           !(prefix_of(flag, path_flags).empty() && prefix_of(flag, macro_flags).empty());
  };
  Words words;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const auto [name, value] = llvm::StringRef(flags[i]).split('=');
    const auto long_name = std::ranges::find_if(long_names, [&](const auto& one) { return name.str() == one.first; });
    const bool has_next = i + 1 < flags.size();
    const bool passes_next = has_next && (flags[i] == "-Xclang" || flags[i] == "-Xpreprocessor");
    const bool passes_value = !words.empty() && (is_in(words.back(), path_flags) || is_in(words.back(), macro_flags));
    if (long_name != long_names.end()) {
      words.push_back(std::string(long_name->second) + (name == flags[i] && has_next ? flags[++i] : value.str()));
    } else if (flags[i].starts_with("-Wp,") && is_usual(flags[i].substr(4))) {
      for (const llvm::StringRef word : llvm::split(llvm::StringRef(flags[i]).substr(4), ','))
        words.push_back(word.str());
    } else {
      if (passes_next && (passes_value || is_usual(flags[i + 1]))) ++i;
      words.push_back(flags[i]);
    }
  }
  return words;
}

std::string contents(const fs::path& file) {
  std::optional<std::string> text = read_file(file);
  if (!text) throw std::system_error(errno, std::generic_category(), "cannot read " + file.native());
  llvm::StringRef rest = *text;
  rest.consume_front("\xEF\xBB\xBF");
  return rest.str();
}

Words expand(const Words& flags, const fs::path& directory) {
  llvm::SmallVector<const char*> words;
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  llvm::BumpPtrAllocator memory;
  llvm::cl::ExpansionContext context(memory, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.setCurrentDir(directory.native()).expandResponseFiles(words)) {
    throw std::runtime_error(toString(std::move(error)));
  }
  return in_usual_spelling({words.begin(), words.end()});
}

Words split_like_a_shell(llvm::StringRef text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

struct CompileCommand {
  fs::path directory;
  fs::path file;
  const llvm::json::Object* entry;

  Words words() const {
    Words result = split_like_a_shell(entry->getString("command").value_or(""));
    if (const llvm::json::Array* arguments = entry->getArray("arguments")) {
      result.clear();
      for (const llvm::json::Value& word : *arguments) result.push_back(word.getAsString().value_or("").str());
    }
    if (result.empty()) throw std::runtime_error("the compile command of " + file.native() + " is missing or empty");
    return expand(result, directory);
  }
};

std::ptrdiff_t shared_components(const fs::path& a, const fs::path& b) {
  return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

}  // namespace

bool is_c(const fs::path& file) { return file.extension() == ".c"; }

bool is_source_name(const fs::path& file) {
  return is_in(file.extension().native(), source_extensions) || is_in(file.extension().native(), header_extensions);
}

void require_source(const fs::path& file) {
  if (access(file.c_str(), R_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + file.native());
  }
  if (fs::is_directory(file)) throw std::runtime_error(file.native() + " is a folder; name the source files in it");
  if (!fs::is_regular_file(file)) throw std::runtime_error(file.native() + " is not a regular file");
  if (is_in(file.extension().native(), binary_extensions)) {
    throw std::runtime_error(file.native() + " is already compiled; ordo needs its sources");
  }
}

Words expand_response_files(const Words& flags) { return expand(flags, fs::current_path()); }

Words meaningful_flags(const Words& flags, const fs::path& directory) {
  Words kept;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    const auto value_after = [&](std::string_view name) {
      return flag == name && i + 1 < flags.size() ? flags[++i] : flag.substr(name.size());
    };
    if (is_in(flag, skipped_pairs)) {
      ++i;
    } else if (const std::string name(prefix_of(flag, path_flags)); !name.empty()) {
      const std::string value = value_after(name);
      // A forced include that is not in the directory is one for the include path to find.
      const bool searched = (name == "-include" || name == "-imacros") && !fs::exists(directory / value);
      kept.push_back(name + (searched ? value : (directory / value).native()));
    } else if (const std::string macro(prefix_of(flag, macro_flags)); !macro.empty()) {
      kept.push_back(macro + value_after(macro));
    } else if (is_language_feature(flag) || !prefix_of(flag, dialect_prefixes).empty()) {
      kept.push_back(flag);
    }
  }
  return kept;
}

Words portable_flags(const Words& flags) {
  Words kept = meaningful_flags(flags, {});
  std::erase_if(kept, [](const std::string& flag) { return !prefix_of(flag, path_flags).empty(); });
  return kept;
}

std::vector<Source> from_compile_commands(const fs::path& build, const std::vector<fs::path>& files) {
  const fs::path database = fs::is_directory(build) ? build / "compile_commands.json" : build;
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(contents(database));
  if (!json) throw std::runtime_error(database.native() + " is not JSON: " + toString(json.takeError()));
  const std::runtime_error malformed(database.native() + " is not a list of compile commands");
  if (json->getAsArray() == nullptr) throw malformed;

  std::vector<CompileCommand> commands;
  for (const llvm::json::Value& value : *json->getAsArray()) {
    const llvm::json::Object* entry = value.getAsObject();
    if (entry == nullptr || !entry->getString("directory") || !entry->getString("file")) throw malformed;
    const fs::path directory = fs::absolute(database).parent_path() / entry->getString("directory")->str();
    commands.push_back({directory, fs::weakly_canonical(directory / entry->getString("file")->str()), entry});
  }

  std::vector<Source> sources;
  for (const fs::path& file : files) {
    const fs::path real = fs::weakly_canonical(fs::absolute(file));
    const auto nearness = [&](const CompileCommand& command) {
      return is_c(command.file) == is_c(real) ? shared_components(command.file, real) : -1;
    };
    const auto nearest = std::max_element(commands.begin(), commands.end(),
                                          [&](const auto& a, const auto& b) { return nearness(a) < nearness(b); });
    if (nearest == commands.end() || nearness(*nearest) < 0) {
      throw std::runtime_error(database.native() + " has no command for a file like " + file.native());
    }
    sources.push_back({file, meaningful_flags(nearest->words(), nearest->directory)});
  }
  return sources;
}

std::vector<Source> from_target_file(const fs::path& description) {
  const std::string text = contents(description);
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(text).split(lines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  const auto divider = std::find(lines.begin(), lines.end(), "--");
  if (divider == lines.begin() || divider == lines.end()) {
    throw std::runtime_error(description.native() + " does not describe a target");
  }
  const fs::path directory = lines.front().str();
  Words flags;
  for (llvm::StringRef line : llvm::make_range(divider + 1, lines.end())) {
    const Words words = line.consume_front("SHELL:") ? split_like_a_shell(line) : Words{line.str()};
    flags.insert(flags.end(), words.begin(), words.end());
  }
  flags = meaningful_flags(expand(flags, directory), directory);
  std::vector<Source> sources;
  for (auto line = lines.begin() + 1; line != divider; ++line) {
    const fs::path file = directory / line->str();
    if (is_in(file.extension().native(), source_extensions)) sources.push_back({file, flags});
  }
  return sources;
}

}  // namespace ordo::driver
