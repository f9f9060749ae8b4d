// A C or C++ file as written: its tokens, before any preprocessing, and its comments.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/audit.h"

namespace ordo::audit {

// Tokens by number, both ends included.
struct Span {
  int first = 0;
  int last = 0;
};

// Preprocessor directives yield no tokens. Asking about a token that does not exist is safe: it is empty.
class SourceFile {
 public:
  struct Comment {
    Position position;
    std::string text;
  };

  SourceFile(std::string path, std::string text, bool is_c);

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  bool is_c() const { return is_c_; }
  // Whether edits write `std::` before an order, whatever the text around them does.
  bool qualifies_orders() const { return qualifies_orders_; }
  void qualify_orders() { qualifies_orders_ = !is_c_; }
  const std::vector<Comment>& comments() const { return comments_; }

  int size() const { return static_cast<int>(tokens_.size()); }
  std::string_view operator[](int token) const;
  std::string_view text(Span span) const;
  bool is_identifier(int token) const;
  // Whether the token is one of the space-separated `words`.
  bool is(int token, std::string_view words) const;
  // The tokens that are this identifier, in order.
  const std::vector<int>& occurrences(std::string_view word) const;
  // The bracket that pairs with this one, or -1.
  int partner(int token) const;
  std::optional<int> token_at(const Position& position) const;

  Position begin(int token) const;
  Position end(int token) const;
  std::size_t offset(const Position& position) const;

  Edit replace(Span span, std::string text) const { return {begin(span.first), end(span.last), std::move(text)}; }
  Edit insert_before(int token, std::string text) const { return {begin(token), begin(token), std::move(text)}; }
  Edit insert_after(int token, std::string text) const { return {end(token), end(token), std::move(text)}; }

 private:
  struct Token {
    std::size_t offset = 0;
    std::size_t size = 0;
    bool is_identifier = false;
    int partner = -1;
  };

  const Token& token(int number) const;
  Position position(std::size_t offset) const;
  void pair_brackets();

  std::string path_;
  std::string text_;
  bool is_c_;
  bool qualifies_orders_ = false;
  std::vector<Token> tokens_;
  std::map<std::string, std::vector<int>, std::less<>> occurrences_;
  std::vector<Comment> comments_;
  std::vector<std::size_t> line_starts_;
};

}  // namespace ordo::audit
