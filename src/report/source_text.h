// The user's paths, source lines and strings, made fit to show.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/result.h"

namespace ordo::report {

// Relative to the working directory if the file is below it.
std::string display_path(const std::string& file);

// "file:line:column", leaving out what is unknown.
std::string display(const Position& position);

// Without their line ends.
std::vector<std::string> split_lines(std::string_view text);

// The lines of a file, read once, without a byte-order mark. None if it cannot be read.
const std::vector<std::string>& source_lines(const std::string& file);

// Valid UTF-8 in which no character but tab and newline controls a terminal or is forbidden in XML.
// Any other byte is written as `\xNN`.
std::string printable(std::string_view text);

// `printable`, as the text or an attribute of an XML or HTML element.
std::string escape_markup(std::string_view text);

// The columns that `printable` text takes on a terminal.
int display_width(std::string_view text);

}  // namespace ordo::report
