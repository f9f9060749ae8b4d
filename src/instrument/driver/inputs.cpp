// What a compiler or linker read, and how to tell later whether it would read the same again.
// Files are compared by content, since timestamps miss quick edits and restored files.
#include "instrument/driver/inputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "instrument/driver/files.h"
#include "instrument/driver/toolchain.h"
#include "instrument/driver/watch.h"

namespace ordo::driver {

namespace fs = std::filesystem;

namespace {

// Real paths, resolving each folder once.
std::vector<fs::path> real_paths(const std::vector<std::string>& files) {
  std::map<std::string, fs::path> folders;
  std::vector<fs::path> paths;
  for (const std::string& file : files) {
    const std::size_t name = file.rfind('/') + 1;
    const auto [folder, is_new] = folders.try_emplace(file.substr(0, name));
    if (is_new) folder->second = fs::weakly_canonical(folder->first + ".");
    const fs::path path = folder->second / file.substr(name);
    std::error_code ignored;
    paths.push_back(!is_system_file(path) && fs::is_symlink(path, ignored) ? fs::weakly_canonical(path) : path);
  }
  return paths;
}

// What -march=native stands for.
std::string processor() {
  std::set<std::string> features;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    if (feature.second) features.insert(feature.first().str());
  }
  return llvm::sys::getHostCPUName().str() + " " + llvm::join(features, " ");
}

// The variable with `value` put before what it holds.
std::string prepended(const char* name, const std::string& value) {
  const char* old = std::getenv(name);
  return std::string(name) + "=" + value + (old != nullptr && *old != '\0' ? std::string(":") + old : "");
}

auto records_of(std::string_view text) { return llvm::split(llvm::StringRef(text).rtrim('\0'), '\0'); }

// Two writes within one tick of a file system's clock leave the same stamp. The kernel's tick is less than a compiler
// takes to open its first file, but some file systems count whole seconds, or every other one.
bool may_be_written_since(const std::string& file, std::chrono::system_clock::time_point time) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return false;
  const std::chrono::seconds whole(status.st_ctim.tv_sec + (status.st_ctim.tv_nsec == 0 ? 2 : 0));
  return whole + std::chrono::nanoseconds(status.st_ctim.tv_nsec) > time.time_since_epoch();
}

std::string names_in(const fs::path& folder) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    names.insert(entry->path().filename());
  }
  return llvm::join(names, "/");
}

class Answers {
 public:
  std::optional<std::string> to(Question question, const std::string& subject) {
    if (question == Question::unrepeatable) return std::nullopt;
    if (question == Question::code) return stamp(question, subject.c_str());
    if (question == Question::variable) {
      const char* value = std::getenv(subject.c_str());
      return value != nullptr ? std::string("=") + value : "";
    }
    if (question == Question::real_path) {
      std::error_code ignored;
      return fs::canonical(subject, ignored);
    }
    struct stat status{};
    if (stat(subject.c_str(), &status) != 0) return "";
    // `#pragma once` and the search path depend on which paths lead to one file.
    const std::size_t number = numbers_.try_emplace({status.st_dev, status.st_ino}, numbers_.size()).first->second;
    const std::string file = std::to_string(number) + " " + std::to_string(status.st_mode) + " ";
    if (question == Question::presence) return file;
    if (S_ISDIR(status.st_mode)) return file + names_in(subject);
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    const std::optional<std::string> bytes = read_file(subject);
    return bytes ? file + digest(*bytes) : file;
  }

 private:
  std::map<std::pair<dev_t, ino_t>, std::size_t> numbers_;
};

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

std::vector<fs::path> user_files(const std::vector<std::string>& inputs) {
  std::vector<fs::path> files = real_paths(inputs);
  std::erase_if(files, is_system_file);
  return files;
}

std::string command_digest(const Command& command) {
  std::vector<std::string> parts = command;
  parts.push_back(fs::current_path());
  for (auto word = command.begin() + 1; word != command.end(); ++word) {
    if (word->ends_with("=native")) parts.push_back(processor());
    // The whole word, or what follows the `=` of a flag such as -fpass-plugin=FILE, whose loading is not watched.
    const fs::path named = word->substr(word->starts_with('-') ? word->find('=') + 1 : 0);
    if (std::error_code ignored; fs::is_regular_file(named, ignored)) {
      parts.push_back(digest(read_file(named).value_or("")));
    }
  }
  return digest(parts);
}

Variables start_watch(const fs::path& log) {
  write_file(log, "");
  // A path in LD_PRELOAD could have no space. A ccache that stands in for Clang would answer without looking.
  return {prepended("LD_PRELOAD", "ordo-watch.so"), prepended("LD_LIBRARY_PATH", resources()), "CCACHE_DISABLE=1",
          std::string(watch_log_variable) + "=" + log.native()};
}

std::optional<Inputs> watched_inputs(const fs::path& log, const fs::path& scratch,
                                     std::chrono::system_clock::time_point started) {
  const std::string text = read_file(log).value_or("");
  if (text.empty()) return std::nullopt;
  struct Record {
    Question question;
    std::string subject;
    std::string stamp;

    auto operator<=>(const Record&) const = default;
  };
  std::set<Record> records;
  for (const llvm::StringRef record : records_of(text)) {
    const auto [old_stamp, subject] = record.substr(1).split(' ');
    const auto question = static_cast<Question>(record.front());
    const bool is_about_itself = question == Question::presence && subject.starts_with("/proc/self/");
    if (is_about_itself || subject.starts_with(scratch.native())) continue;
    records.insert({question, subject.str(), old_stamp.str()});
  }

  Inputs inputs;
  for (const Record& record : records) inputs.questions += static_cast<char>(record.question) + record.subject + '\0';
  const std::optional<std::string> answers = answers_digest(inputs.questions);
  // Judged after the answers are taken, so that these are the ones that the command got.
  const auto has_changed = [&](const Record& record) {
    return stamp(record.question, record.subject.c_str()) != record.stamp ||
           (record.question == Question::contents && may_be_written_since(record.subject, started));
  };
  if (!answers || std::ranges::any_of(records, has_changed)) return std::nullopt;
  inputs.answers = *answers;
  return inputs;
}

std::optional<std::string> answers_digest(std::string_view questions) {
  std::vector<std::string> parts{std::string(questions)};
  Answers answers;
  for (const llvm::StringRef question : records_of(questions)) {
    std::optional<std::string> answer = answers.to(static_cast<Question>(question.front()), question.substr(1).str());
    if (!answer) return std::nullopt;
    parts.push_back(std::move(*answer));
  }
  return digest(parts);
}

}  // namespace ordo::driver
