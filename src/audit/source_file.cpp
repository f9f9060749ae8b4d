// Clang's raw lexer does the lexing. Lines and columns are counted as Clang counts them.
#include "audit/source_file.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>
#include <utility>

namespace ordo::audit {

SourceFile::SourceFile(std::string path, std::string text, bool is_c)
    : path_(std::move(path)), text_(std::move(text)), is_c_(is_c), line_starts_{0} {
  for (std::size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n')) line_starts_.push_back(at + 1);
  }

  clang::LangOptions language;
  language.LineComment = language.C11 = true;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.CPlusPlus17 = language.CPlusPlus20 =
      language.RawStringLiterals = !is_c;
  const char* const start = text_.c_str();
  clang::Lexer lexer(clang::SourceLocation(), language, start, start, start + text_.size());
  lexer.SetCommentRetentionState(true);
  bool in_directive = false;
  clang::Token next;
  for (lexer.LexFromRawLexer(next); next.isNot(clang::tok::eof); lexer.LexFromRawLexer(next)) {
    const std::size_t offset = next.getLocation().getRawEncoding();
    if (next.isAtStartOfLine()) in_directive = next.is(clang::tok::hash);
    if (next.is(clang::tok::comment)) {
      comments_.push_back({position(offset), text_.substr(offset, next.getLength())});
    } else if (!in_directive) {
      tokens_.push_back({offset, next.getLength(), next.is(clang::tok::raw_identifier)});
      if (tokens_.back().is_identifier) occurrences_[text_.substr(offset, next.getLength())].push_back(size() - 1);
    }
  }
  pair_brackets();
}

// The branches of an #if need not balance, so each kind of bracket is paired on its own.
void SourceFile::pair_brackets() {
  for (const std::string_view pair : {"()", "[]", "{}"}) {
    std::vector<int> open;
    for (int number = 0; number < size(); ++number) {
      if ((*this)[number] == pair.substr(0, 1)) open.push_back(number);
      if ((*this)[number] != pair.substr(1) || open.empty()) continue;
      tokens_[number].partner = open.back();
      tokens_[open.back()].partner = number;
      open.pop_back();
    }
  }
}

const SourceFile::Token& SourceFile::token(int number) const {
  static const Token none;
  return number >= 0 && number < size() ? tokens_[number] : none;
}

std::string_view SourceFile::operator[](int number) const { return text({number, number}); }

std::string_view SourceFile::text(Span span) const {
  const std::size_t first = token(span.first).offset;
  return std::string_view(text_).substr(first, token(span.last).offset + token(span.last).size - first);
}

bool SourceFile::is_identifier(int number) const { return token(number).is_identifier; }

bool SourceFile::is(int number, std::string_view words) const {
  const std::string_view wanted = (*this)[number];
  for (std::size_t from = 0; from < words.size();) {
    const std::size_t to = std::min(words.find(' ', from), words.size());
    if (words.substr(from, to - from) == wanted) return true;
    from = to + 1;
  }
  return false;
}

const std::vector<int>& SourceFile::occurrences(std::string_view word) const {
  static const std::vector<int> none;
  const auto found = occurrences_.find(word);
  return found == occurrences_.end() ? none : found->second;
}

int SourceFile::partner(int number) const { return token(number).partner; }

std::optional<int> SourceFile::token_at(const Position& position) const {
  const auto found = std::ranges::lower_bound(tokens_, offset(position), {}, &Token::offset);
  if (found == tokens_.end() || this->position(found->offset) != position) return std::nullopt;
  return found - tokens_.begin();
}

Position SourceFile::begin(int number) const { return position(token(number).offset); }

Position SourceFile::end(int number) const { return position(token(number).offset + token(number).size); }

Position SourceFile::position(std::size_t offset) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  return {path_, static_cast<int>(next_line - line_starts_.begin()), static_cast<int>(offset - next_line[-1]) + 1};
}

std::size_t SourceFile::offset(const Position& position) const {
  if (position.line < 1 || position.column < 1 || std::cmp_greater(position.line, line_starts_.size())) {
    return text_.size();
  }
  return std::min(line_starts_[position.line - 1] + position.column - 1, text_.size());
}

}  // namespace ordo::audit
