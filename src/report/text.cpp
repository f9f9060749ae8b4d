// Reports for a terminal or a log, in the style of a compiler's diagnostics.
#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "report/source_text.h"

namespace ordo::report {
namespace {

constexpr std::size_t usual_trace_events = 40;
constexpr std::size_t usual_output_lines = 20;
constexpr std::size_t usual_callers = 8;
constexpr std::size_t longest_quoted_line = 400;

Tone tone_of(Verdict verdict) {
  constexpr std::array tones{Tone::good, Tone::good, Tone::warning, Tone::bad, Tone::bad};
  return tones[static_cast<int>(verdict)];
}

std::string indented(std::string_view text, const TextStyle& style) {
  std::string result;
  for (const std::string& line : split_lines(text)) result += "  " + style.paint(Tone::plain, line) + "\n";
  return result;
}

// The source line, with a caret under the column.
std::string quotation(const Position& position, const TextStyle& style) {
  const std::vector<std::string>& lines = source_lines(position.file);
  if (position.line < 1 || position.line > std::ssize(lines)) return "";
  std::string line = lines[position.line - 1];
  if (line.size() > longest_quoted_line) return "";
  std::replace(line.begin(), line.end(), '\t', ' ');
  std::string text = fmt::format("{:5} | {}\n", position.line, printable(line));
  if (position.column > 0) {
    const std::string margin(display_width(printable(line.substr(0, position.column - 1))), ' ');
    text += fmt::format("{:5} | {}{}\n", "", margin, style.paint(Tone::good, "^"));
  }
  return text;
}

std::string diagnostic(const std::vector<Frame>& frames, Tone tone, std::string_view severity, std::string_view message,
                       const TextStyle& style) {
  const std::string where = frames.empty() ? "ordo" : display(frames.front().position);
  std::string text = fmt::format("{} {} {}\n", style.paint(Tone::strong, where + ":"),
                                 style.paint(tone, fmt::format("{}:", severity)), style.paint(Tone::strong, message));
  if (frames.empty()) return text;
  text += quotation(frames.front().position, style);
  const std::size_t shown = style.full_trace ? frames.size() : std::min(frames.size(), usual_callers + 1);
  for (std::size_t i = 1; i < shown; ++i) {
    const std::string function = frames[i].function.empty() ? "" : " in " + frames[i].function;
    text += style.paint(Tone::faint, "  called from " + display(frames[i].position) + function) + "\n";
  }
  if (shown < frames.size()) text += fmt::format("  ... and {}\n", counted(frames.size() - shown, "more caller"));
  return text;
}

std::string trace_text(const Failure& failure, const TextStyle& style) {
  const std::vector<TraceEvent>& trace = failure.trace;
  const std::vector<int> shown = events_that_fit(trace, style.full_trace ? trace.size() : usual_trace_events);
  const std::size_t digits = std::to_string(trace.size()).size();
  std::vector<TableRow> rows;
  int next = 0;
  for (const int index : shown) {
    if (index > next) rows.push_back({{"  ... " + counted(index - next, "event")}, Tone::faint});
    next = index + 1;
    const TraceEvent& event = trace[index];
    rows.push_back({{fmt::format("{} {:>{}}", event.culprit ? '>' : ' ', fmt::format("#{}", index + 1), digits + 1),
                     thread_name(failure, event.thread), event.frames.empty() ? "" : display(event.frames[0].position),
                     describe(event)},
                    event.culprit ? Tone::bad : Tone::plain});
  }
  if (shown.size() < trace.size()) {
    rows.push_back({{fmt::format("  ({} of {}; --full-trace shows all)", shown.size(), counted(trace.size(), "event"))},
                    Tone::faint});
  }
  return table_text(rows, style);
}

std::string output_text(const std::string& output, const TextStyle& style) {
  if (output.empty()) return "";
  const std::vector<std::string> lines = split_lines(output);
  const std::size_t skipped = style.full_trace ? 0 : lines.size() - std::min(lines.size(), usual_output_lines);
  std::string text = style.paint(Tone::note, "output:") + "\n";
  if (skipped > 0) text += fmt::format("  ... {}\n", counted(skipped, "line"));
  for (std::size_t i = skipped; i < lines.size(); ++i) text += indented(lines[i] + "\n", style);
  return text;
}

std::string outputs_text(const std::vector<std::string>& outputs, const TextStyle& style) {
  std::string text = style.paint(Tone::note, counted(outputs.size(), "distinct output") + ":") + "\n";
  for (const std::string& output : outputs) {
    const std::vector<std::string> lines = split_lines(output);
    if (lines.empty()) text += "  - " + style.paint(Tone::faint, "(nothing)") + "\n";
    for (std::size_t i = 0; i < lines.size(); ++i) text += (i == 0 ? "  - " : "    ") + printable(lines[i]) + "\n";
  }
  return text;
}

std::string reason_text(const Result& result, const TextStyle& style) {
  if (result.reason.empty()) return "";
  const std::size_t end = std::min(result.reason.find('\n'), result.reason.size());
  const std::string_view severity = result.verdict == Verdict::error ? "error" : "warning";
  std::string text =
      diagnostic(result.reason_frames, tone_of(result.verdict), severity, result.reason.substr(0, end), style);
  if (end == result.reason.size()) return text;
  for (const std::string& line : split_lines(result.reason.substr(end + 1))) text += printable(line) + "\n";
  return text;
}

}  // namespace

std::string TextStyle::paint(Tone tone, std::string_view text) const {
  constexpr std::array codes{"", "1", "2", "1;32", "1;33", "1;31", "1;36"};
  if (!color || tone == Tone::plain) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<int>(tone)], printable(text));
}

std::string table_text(const std::vector<TableRow>& rows, const TextStyle& style) {
  std::map<std::size_t, int> widths;
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i + 1 < row.cells.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(printable(row.cells[i])));
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string cell = printable(row.cells[i]);
      line += cell;
      if (i + 1 < row.cells.size()) line.append(widths[i] - display_width(cell) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += style.paint(row.tone, line) + "\n";
  }
  return text;
}

std::string failure_text(const Failure& failure, const TextStyle& style) {
  std::string text = diagnostic(failure.frames, Tone::bad, "error", failure.message, style);
  text += indented(failure.detail, style) + trace_text(failure, style);
  for (const std::string& note : failure.notes) text += style.paint(Tone::note, "note:") + " " + printable(note) + "\n";
  return text + output_text(failure.output, style);
}

std::string model_text(const ModelReport& model, const Report& report, const TextStyle& style) {
  const Result& result = model.result;
  std::string text = reason_text(result, style);
  if (result.failure) text += failure_text(*result.failure, style);
  if (!model.replay_command.empty()) {
    text += style.paint(Tone::note, "replay:") + " " + printable(model.replay_command) + "\n";
  }
  if (report.command == "check") {
    for (const LoadBufferingPair& pair : result.load_buffering) {
      text += diagnostic({{pair.read, ""}}, Tone::warning, "warning", load_buffering_message(pair), style);
    }
  }
  if (report.method.lists_outputs && !result.outputs.empty()) text += outputs_text(result.outputs, style);
  if (model.name.empty()) return text;
  const std::string closing = closing_line(result, report.method);
  const std::string_view word = name(result.verdict);
  return text + fmt::format("{}: {}{}\n", printable(model.name), style.paint(tone_of(result.verdict), word),
                            printable(closing.substr(word.size())));
}

std::string summary_text(const Report& report, const TextStyle& style) {
  if (report.models.size() < 2) return "";
  std::map<Verdict, int> counts;
  for (const ModelReport& model : report.models) ++counts[model.result.verdict];
  std::string list;
  for (const auto& [each, count] : counts) list += fmt::format("{}{} {}", list.empty() ? "" : ", ", count, name(each));
  return fmt::format("{}: {} ({})\n", style.paint(tone_of(verdict(report)), name(verdict(report))),
                     counted(report.models.size(), "model"), list);
}

}  // namespace ordo::report
