// Reports for a terminal or a log, in the style of a compiler's diagnostics.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace ordo::report {

enum class Tone : std::uint8_t { plain, strong, faint, good, warning, bad, note };

struct TextStyle {
  bool color = false;
  bool full_trace = false;

  // `text`, made printable and coloured.
  std::string paint(Tone tone, std::string_view text) const;
};

struct TableRow {
  std::vector<std::string> cells;
  Tone tone = Tone::plain;
};

// Each of these is whole lines.

// Columns two spaces apart. The last cell of a row may be any length.
std::string table_text(const std::vector<TableRow>& rows, const TextStyle& style);
// The message, its source line, the call stack, the trace, the notes and the program's output.
std::string failure_text(const Failure& failure, const TextStyle& style);
// All that there is to say about one model, ending with its verdict.
std::string model_text(const ModelReport& model, const Report& report, const TextStyle& style);
// The overall verdict; empty if there is only one model.
std::string summary_text(const Report& report, const TextStyle& style);

}  // namespace ordo::report
