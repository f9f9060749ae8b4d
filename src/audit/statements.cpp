// It judges by the tokens on either side, which a preprocessor directive between them makes uncertain.
#include "audit/statements.h"

#include <algorithm>
#include <string>

#include "audit/atomic_syntax.h"

namespace ordo::audit {
namespace {

constexpr const char* blanks = " \t";

// Whether a directive may lie between the two tokens, or a line be continued.
bool is_interrupted(const SourceFile& file, int token) {
  const std::size_t from = file.offset(file.end(token));
  const std::string_view gap = std::string_view(file.text()).substr(from, file.offset(file.begin(token + 1)) - from);
  for (std::size_t at = gap.find('\n'); at != std::string_view::npos; at = gap.find('\n', at + 1)) {
    if (gap.substr(0, at).ends_with('\\') || gap.substr(0, at).ends_with("\\\r")) return true;
    if (gap.substr(std::min(gap.find_first_not_of(blanks, at + 1), gap.size())).starts_with('#')) return true;
  }
  return false;
}

// Whether the `;` ends the condition of a `for`, or the statement that gives GNU's `({ ... })` its value.
bool ends_value(const SourceFile& file, int semicolon) {
  if (file.is(semicolon + 1, "}")) return file.is(file.partner(semicolon + 1) - 1, "(");
  int next = end_of_expression(file, semicolon + 1);
  while (file.is(next, ",")) next = end_of_expression(file, next + 1);
  return file.is(next, ")");
}

bool ends_label(const SourceFile& file, int colon) {
  int token = colon;
  for (; token >= 0 && !file.is(token, "; ? case default"); --token) {
    if (file.is(token, ") ] }") && file.partner(token) >= 0) token = file.partner(token);
  }
  return !file.is(token, "?");
}

}  // namespace

bool is_discarded(const SourceFile& file, Span expression) {
  const int before = expression.first - 1;
  const int after = expression.last + 1;
  if (file.is(after, ")")) return file.is(before, ";") && file.is(file.partner(after) - 1, "for");
  if (!file.is(after, ";") || ends_value(file, after)) return false;
  if (file.is(before, ")")) {
    return file.is(file.partner(before) - 1, "if while for constexpr") || file.is(before - 1, "void");
  }
  return file.is(before, ":") ? ends_label(file, before) : file.is(before, "; { } else do");
}

std::vector<Edit> delete_statement(const SourceFile& file, Span expression) {
  const int semicolon = expression.last + 1;
  if (!file.is(expression.first - 1, "; { }") || !file.is(semicolon, ";") || ends_value(file, semicolon)) return {};
  std::vector<Edit> edits;
  for (int token = expression.first; token <= semicolon; ++token) {
    if (is_interrupted(file, token - 1)) return {};
    if (edits.empty() || edits.back().end.line != file.begin(token).line)
      edits.push_back(file.insert_before(token, ""));
    edits.back().end = file.end(token);
  }

  // The blanks on one side go too: those after an earlier statement, or else those before a comment.
  const std::string& text = file.text();
  if (file.end(expression.first - 1).line == edits.front().begin.line) {
    const std::size_t begin = file.offset(edits.front().begin);
    edits.front().begin.column -= static_cast<int>(begin - 1 - text.find_last_not_of(blanks, begin - 1));
  } else if (file.begin(semicolon + 1).line != edits.back().end.line) {
    const std::size_t end = file.offset(edits.back().end);
    edits.back().end.column += static_cast<int>(std::min(text.find_first_not_of(blanks, end), text.size()) - end);
  }
  return edits;
}

}  // namespace ordo::audit
