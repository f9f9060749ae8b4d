// The diff has no `diff --git` line: with one, git reads paths from the repository's root and silently skips the
// patch in a subfolder.
#include "audit/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace ordo::audit {
namespace {

constexpr std::size_t context_lines = 3;

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// As git writes a name: in C's quotes if it must be, and closed by a tab if it has a space.
std::string header_name(const std::string& path) {
  std::string escaped;
  for (const char byte : path) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    escaped += byte >= 0 && byte < ' ' ? fmt::format("\\{:03o}", static_cast<int>(byte)) : std::string(1, byte);
  }
  if (escaped != path) return '"' + escaped + '"';
  return path.find(' ') == std::string::npos ? path : path + '\t';
}

void add_lines(std::string& diff, char mark, const std::vector<std::string_view>& lines, std::size_t from,
               std::size_t to) {
  for (std::size_t line = from; line < to; ++line) {
    if (lines[line].empty()) continue;
    diff += mark;
    diff += lines[line];
    if (!lines[line].ends_with('\n')) diff += "\n\\ No newline at end of file\n";
  }
}

}  // namespace

bool overlaps(const std::set<Edit>& edits, const Edit& edit) {
  const auto next = edits.lower_bound(edit);
  if (next != edits.end() && *next == edit) return false;
  return (next != edits.end() && next->begin < edit.end) ||
         (next != edits.begin() && edit.begin < std::prev(next)->end);
}

std::string apply_edits(const SourceFile& file, const std::set<Edit>& edits) {
  std::string text;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    text.append(file.text(), copied, file.offset(edit.begin) - copied);
    text += edit.text;
    copied = file.offset(edit.end);
  }
  return text.append(file.text(), copied);
}

std::string unified_diff(const std::string& relative_path, const std::string& before, const std::string& after) {
  const std::vector<std::string_view> old_lines = lines_of(before);
  const std::size_t count = old_lines.size();
  std::vector<std::string_view> new_lines = lines_of(after);
  new_lines.resize(count);
  for (std::size_t line = 0; line < count; ++line) {
    const bool is_blank = new_lines[line].find_first_not_of(" \t\r\n") == std::string_view::npos;
    if (is_blank && new_lines[line] != old_lines[line]) new_lines[line] = {};
  }
  const auto next = [&](std::size_t line, bool changed) {
    while (line < count && (old_lines[line] != new_lines[line]) != changed) ++line;
    return line;
  };

  std::string diff;
  std::size_t dropped = 0;
  for (std::size_t change = next(0, true); change < count;) {
    const std::size_t first = change - std::min(change, context_lines);
    std::size_t line = first;
    std::string hunk;
    do {
      add_lines(hunk, ' ', old_lines, line, change);
      line = next(change, false);
      add_lines(hunk, '-', old_lines, change, line);
      add_lines(hunk, '+', new_lines, change, line);
      change = next(line, true);
    } while (change < count && change - line <= 2 * context_lines);
    const std::size_t end = std::min(line + context_lines, count);
    add_lines(hunk, ' ', old_lines, line, end);
    const std::size_t gone = std::ranges::count(std::span(new_lines).subspan(first, end - first), "");
    diff +=
        fmt::format("@@ -{},{} +{},{} @@\n{}", first + 1, end - first, first + 1 - dropped, end - first - gone, hunk);
    dropped += gone;
  }
  if (diff.empty()) return diff;
  return fmt::format("--- {}\n+++ {}\n{}", header_name("a/" + relative_path), header_name("b/" + relative_path), diff);
}

}  // namespace ordo::audit
