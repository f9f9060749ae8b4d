// Reads llvm-symbolizer's answers: for each address, pairs of lines (function, then position) and an empty line.
#include "runtime/stress/symbolizer.h"

#include <fmt/core.h>

#include <sstream>

#include "instrument/driver/process.h"
#include "instrument/driver/toolchain.h"

namespace ordo::stress {
namespace {

std::istringstream ask(const std::filesystem::path& program, const std::vector<std::string>& questions) {
  if (questions.empty()) return {};
  driver::Command command{driver::find_program("llvm-symbolizer-" ORDO_CLANG_VERSION), "--no-debuginfod",
                          "--obj=" + program.native()};
  command.insert(command.end(), questions.begin(), questions.end());
  return std::istringstream(driver::run_all({command}, 1, {}).front().output);
}

// Without the parameters.
std::string bare_name(std::string function) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  while (function.find(anonymous) != std::string::npos) function.erase(function.find(anonymous), anonymous.size());
  if (function.find("::$_") != std::string::npos || function.find("'lambda") != std::string::npos) return "a lambda";
  return function == "??" ? "" : function.substr(0, function.find('('));
}

// From FILE:LINE:COLUMN.
Position parse_position(const std::string& text) {
  const std::size_t column = text.rfind(':');
  const std::size_t line = text.rfind(':', column - 1);
  if (column == std::string::npos || line == std::string::npos) return {};
  std::error_code ignored;
  return {std::filesystem::weakly_canonical(text.substr(0, line), ignored), std::atoi(&text[line + 1]),
          std::atoi(&text[column + 1])};
}

}  // namespace

std::vector<std::vector<Frame>> user_frames(const std::filesystem::path& program,
                                            const std::vector<const Stack*>& stacks) {
  std::vector<std::string> addresses;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    for (const void* address : *stacks[i]) {
      if (address == nullptr) break;
      addresses.push_back(fmt::format("{:#x}", reinterpret_cast<std::uintptr_t>(address) - 1));
      owners.push_back(i);
    }
  }
  std::istringstream answers = ask(program, addresses);
  std::vector<std::vector<Frame>> frames(stacks.size());
  for (const std::size_t owner : owners) {
    for (std::string function, place;
         std::getline(answers, function) && !function.empty() && std::getline(answers, place);) {
      const Position position = parse_position(place);
      if (position.line > 0 && !driver::is_system_file(position.file))
        frames[owner].push_back({position, bare_name(function)});
    }
  }
  return frames;
}

std::string variable_at(const std::filesystem::path& program, const void* address) {
  std::istringstream answer = ask(program, {fmt::format("DATA {:#x}", reinterpret_cast<std::uintptr_t>(address))});
  std::string name;
  std::uintptr_t start = 0;
  std::size_t size = 0;
  std::getline(answer, name) >> start >> size;
  return reinterpret_cast<std::uintptr_t>(address) - start < size ? name : "";
}

}  // namespace ordo::stress
