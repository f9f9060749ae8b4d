// The token that names one execution of one program, and the command that replays it.
#include "cli/replay_token.h"

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <string_view>

#include "instrument/driver/files.h"

namespace ordo::cli {
namespace {

constexpr std::size_t fingerprint_digits = 10;

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::string token_fingerprint(std::vector<std::string> parts) {
  parts.emplace_back(ORDO_VERSION);
  return driver::digest(parts).substr(0, fingerprint_digits);
}

std::string to_string(const ReplayToken& token) {
  return token.engine + ":" + token.fingerprint + ":" + token.execution;
}

ReplayToken parse_token(const std::string& text) {
  const std::size_t first = text.find(':');
  const std::size_t second = text.find(':', first + 1);
  if (second == std::string::npos || second - first - 1 != fingerprint_digits || second + 1 == text.size()) {
    throw std::runtime_error("'" + text + "' is not a replay token; copy the whole of it from a report");
  }
  return {text.substr(0, first), text.substr(first + 1, fingerprint_digits), text.substr(second + 1)};
}

std::vector<std::string> replay_options(const SearchOptions& search, const std::string& token) {
  std::vector<std::string> words;
  if (search.outputs) words.emplace_back("--outputs");
  if (search.allow_leaks) words.emplace_back("--allow-leaks");
  if (search.consume_as_acquire) words.emplace_back("--consume=acquire");
  if (search.max_steps != SearchOptions().max_steps) words.push_back("--max-steps=" + std::to_string(search.max_steps));
  words.insert(words.end(), {"--replay", token});
  return words;
}

std::string replay_command(const Options& options, const std::string& token) {
  std::string command = options.command == "stress" ? "ordo stress" : "ordo check";
  const auto add = [&](const std::vector<std::string>& words) {
    for (const std::string& word : words) command += " " + shell_word(word);
  };
  add(options.files);
  for (const std::string& file : options.target_files) add({"--target", file});
  if (!options.build_folder.empty()) add({"-p", options.build_folder});
  add(replay_options(options.search, token));
  if (!options.flags.empty()) add({"--"});
  add(options.flags);
  return command;
}

}  // namespace ordo::cli
