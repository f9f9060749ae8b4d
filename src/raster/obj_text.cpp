// One pass over the statements of an OBJ or MTL file.
#include "raster/obj_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace ordo::raster {
namespace {

constexpr char space_in_name = '\x1F';
constexpr std::string_view blanks = " \t\f\v";

using Words = std::vector<std::string_view>;

// A statement's words, without its comment. Within a word, and at the start of a name, # is part of the name.
void split(std::string_view line, Words& words) {
  words.clear();
  for (std::size_t begin = 0; (begin = line.find_first_not_of(blanks, begin)) != line.npos;) {
    const bool starts_name = words.size() == 1 && (words[0] == "usemtl" || words[0] == "newmtl");
    if (line[begin] == '#' && !starts_name) break;
    words.push_back(line.substr(begin, line.find_first_of(blanks, begin) - begin));
    begin += words.back().size();
  }
}

std::string quoted(std::string_view word) {
  std::string shown(word.substr(0, 40));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + "'";
}

class Checker {
 public:
  explicit Checker(const std::string& file) : file_(file) {}

  CheckedText run(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (text.find('\0') != text.npos) throw std::runtime_error(file_ + ": not ASCII or UTF-8 text");
    std::string line;
    Words words;
    while (!text.empty()) {
      ++line_number_;
      const std::size_t size = std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin();
      line += text.substr(0, size);
      text.remove_prefix(size);
      text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
      if (line.ends_with('\\') && line.find('#') == line.npos && !text.empty()) {
        line.back() = ' ';
        continue;
      }
      split(line, words);
      if (!words.empty()) statement(words);
      line.clear();
    }
    for (const Table& table : tables_) {
      if (table.highest > table.size) missing(table, table.highest, table.line_of_highest);
    }
    return {std::move(output_), std::move(face_sizes_)};
  }

 private:
  // An index may point ahead in the file, so only the end shows whether it exists.
  struct Table {
    const char* name;
    long size = 0;
    long highest = 0;
    long line_of_highest = 0;
  };

  [[noreturn]] void fail(const std::string& cause, long line) const {
    throw std::runtime_error(file_ + ":" + std::to_string(line) + ": " + cause);
  }

  [[noreturn]] void missing(const Table& table, long index, long line) const {
    fail(std::string("a face uses ") + table.name + " " + std::to_string(index) + ", but there are " +
             std::to_string(table.size) + ", counted from 1",
         line);
  }

  // Statements that nothing draws, such as lines, points and tags, are left out.
  void statement(Words& words) {
    const std::string_view keyword = words[0];
    if (keyword == "v" || keyword == "vt" || keyword == "vn") {
      ++tables_[keyword == "v" ? 0 : keyword == "vt" ? 1 : 2].size;
      numbers(words, keyword == "vt" ? 1 : 3);
    } else if (keyword == "Kd" || keyword == "Ks" || keyword == "Ns") {
      numbers(words, 1);
    } else if (keyword == "f") {
      face_sizes_.push_back(words.size() - 1);
      if (face_sizes_.back() < 3 || face_sizes_.back() > max_corners) {
        fail("a face needs 3 to " + std::to_string(max_corners) + " corners", line_number_);
      }
      for (std::size_t i = 1; i < words.size(); ++i) words[i] = corner(words[i]);
      write(words, ' ');
    } else if (keyword == "usemtl" || keyword == "newmtl" || keyword == "mtllib") {
      // tinyobjloader reads a backslash in a library's name as an escape.
      const auto start = std::ssize(output_);
      write(words, space_in_name);
      std::replace(output_.begin() + start, output_.end(), '\\', '/');
    } else if (keyword == "map_Kd" || keyword == "s") {
      write(words, ' ');
    }
  }

  void numbers(Words& words, std::size_t least) {
    if (words.size() <= least) fail(quoted(words[0]) + " has too few numbers", line_number_);
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::string_view digits = words[i].substr(words[i].starts_with('+'));
      double value = 0;
      const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
      if (digits.empty() || end != digits.data() + digits.size()) {
        fail(quoted(words[i]) + " is not a number", line_number_);
      }
      if (error != std::errc()) value = std::strtod(std::string(digits).c_str(), nullptr);
      // tinyobjloader reads "nan" and "inf" as 0, which would put a corner at the origin.
      if (!std::isfinite(value)) words[i] = "1e300";
      if (value == 0) words[i] = "0";
    }
    if (words[0].starts_with('K') && words.size() == 2) words.resize(4, std::string_view(words[1]));
    write(words, ' ');
  }

  std::string_view corner(std::string_view word) {
    while (word.size() > 1 && word.ends_with('/')) word.remove_suffix(1);
    const char* next = word.data();
    const char* const end = next + word.size();
    for (Table& table : tables_) {
      const bool omitted = &table == &tables_[1] && *next == '/';
      if (!omitted) {
        int index = 0;
        const auto parsed = std::from_chars(next, end, index);
        if (parsed.ec != std::errc()) break;
        if (index == 0 || index < -table.size) missing(table, index, line_number_);
        if (index > table.highest) table.highest = index, table.line_of_highest = line_number_;
        next = parsed.ptr;
      }
      if (next == end) return word;
      if (*next++ != '/') break;
    }
    fail(quoted(word) + " is not a corner such as 1, 1/2, 1//3 or 1/2/3", line_number_);
  }

  void write(const Words& words, char separator) {
    output_ += words[0];
    for (std::size_t i = 1; i < words.size(); ++i) (output_ += i == 1 ? ' ' : separator) += words[i];
    output_ += '\n';
  }

  const std::string& file_;
  long line_number_ = 0;
  std::array<Table, 3> tables_{{{"vertex"}, {"texture coordinate"}, {"normal"}}};
  std::string output_;
  std::vector<std::size_t> face_sizes_;
};

}  // namespace

CheckedText check_obj_text(std::string_view text, const std::string& file) { return Checker(file).run(text); }

std::string original_name(std::string word) {
  std::replace(word.begin(), word.end(), space_in_name, ' ');
  return word;
}

}  // namespace ordo::raster
