// The user's paths, source lines and strings, made fit to show.
#include "report/source_text.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <map>

#include "instrument/driver/files.h"

namespace ordo::report {

namespace fs = std::filesystem;

std::string display_path(const std::string& file) {
  std::error_code error;
  const fs::path here = fs::current_path(error);
  const fs::path normal = fs::path(file).lexically_normal();
  return !error && driver::is_under(normal, here) ? normal.lexically_relative(here) : normal;
}

std::string display(const Position& position) {
  std::string text = display_path(position.file);
  if (position.line > 0) text += fmt::format(":{}", position.line);
  if (position.line > 0 && position.column > 0) text += fmt::format(":{}", position.column);
  return text;
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (llvm::StringRef rest = text; !rest.empty();) {
    const auto [line, after] = rest.split('\n');
    lines.push_back(line.rtrim('\r').str());
    rest = after;
  }
  return lines;
}

const std::vector<std::string>& source_lines(const std::string& file) {
  static std::map<std::string, std::vector<std::string>> files;
  const auto [entry, is_new] = files.try_emplace(file);
  if (is_new) {
    const std::string bytes = driver::read_file(file).value_or("");
    llvm::StringRef text = bytes;
    text.consume_front("\xEF\xBB\xBF");
    entry->second = split_lines(text);
  }
  return entry->second;
}

std::string printable(std::string_view text) {
  const auto* at = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* const end = at + text.size();
  std::string result;
  while (at != end) {
    const llvm::UTF8* next = at;
    llvm::UTF32 code = 0;
    const bool valid = llvm::convertUTF8Sequence(&next, end, &code, llvm::strictConversion) == llvm::conversionOK;
    const bool control = (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7F && code < 0xA0);
    if (valid && !control && code != 0xFFFE && code != 0xFFFF) {
      result.append(at, next);
      at = next;
    } else {
      result += fmt::format("\\x{:02x}", *at++);
    }
  }
  return result;
}

std::string escape_markup(std::string_view text) {
  std::string result;
  llvm::raw_string_ostream stream(result);
  llvm::printHTMLEscaped(printable(text), stream);
  return result;
}

int display_width(std::string_view text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width >= 0 ? width : static_cast<int>(text.size());
}

}  // namespace ordo::report
