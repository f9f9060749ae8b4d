// A failing execution as an SVG picture. Each row holds one event, so an arrow can run along its source's row and
// down the gutter beside its target without crossing a box. The page's style sheet gives the colours.
#include "report/picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/report.h"
#include "report/source_text.h"

namespace ordo::report {
namespace {

// In pixels. The text is 12-pixel monospace.
constexpr int letter_width = 8;
constexpr int box_height = 36;
constexpr int row_height = 44;
constexpr int gap_height = 20;
constexpr int heading_height = 34;
constexpr int gutter = 44;
constexpr int lane_width = 6;
constexpr int lanes = 5;
constexpr std::size_t longest_label = 44;

// Keeps the two ends of a long label. A character cut in half is dropped.
std::string shortened(const std::string& text) {
  if (text.size() <= longest_label) return text;
  const auto boundary = [&](std::size_t at) {
    while (at < text.size() && (text[at] & 0xC0) == 0x80) ++at;
    return at;
  };
  constexpr std::size_t half = longest_label / 2 - 2;
  return text.substr(0, boundary(half)) + "..." + text.substr(boundary(text.size() - half));
}

std::string headline(const TraceEvent& event, int index) {
  return shortened(fmt::format("#{} {}", index + 1, operation_text(event)));
}

std::string subline(const TraceEvent& event) {
  std::string text;
  if (event.order) text = fmt::format("{}, ", name(*event.order));
  if (!event.note.empty()) text += event.note + ", ";
  if (event.frames.empty()) return shortened(text.substr(0, text.rfind(',')));
  const Position& position = event.frames.front().position;
  return shortened(fmt::format("{}{}:{}", text, position.file.substr(position.file.rfind('/') + 1), position.line));
}

class Picture {
 public:
  Picture(const Failure& failure, const std::vector<int>& shown) : failure_(failure) {
    int next = 0;
    for (const int index : shown) {
      if (index > next) {
        gaps_.emplace(height_, index - next);
        height_ += gap_height;
      }
      next = index + 1;
      tops_[index] = height_;
      height_ += row_height;
      const TraceEvent& event = failure.trace[index];
      for (const std::string& label :
           {headline(event, index), subline(event), shortened(thread_name(failure, event.thread))}) {
        int& width = columns_[event.thread].width;
        width = std::max(width, (display_width(printable(label)) + 1) * letter_width);
      }
    }
    for (auto& [thread, column] : columns_) {
      column.left = width_;
      width_ += column.width + gutter;
    }
  }

  std::string draw(const std::function<std::string(const Position&)>& link) {
    std::string svg = fmt::format(R"(<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}">)", width_, height_);
    for (const auto& [thread, column] : columns_) {
      svg += fmt::format(R"(<rect class="column" x="{}" width="{}" height="{}" rx="6"/>)", column.left - 3,
                         column.width + 6, height_);
      svg += fmt::format(R"(<text class="thread" x="{}" y="21">{}</text>)", column.left + letter_width,
                         escape_markup(shortened(thread_name(failure_, thread))));
    }
    for (const auto& [top, count] : gaps_) {
      svg +=
          fmt::format(R"(<text class="faint" x="{}" y="{}">... {}</text>)", gutter, top + 9, counted(count, "event"));
    }
    std::vector<int> culprits;
    for (const auto& [index, top] : tops_) {
      const TraceEvent& event = failure_.trace[index];
      svg += box(index, link);
      if (event.reads_from) svg += arrow("reads-from", *event.reads_from, index, -8);
      if (event.synchronizes_with) svg += arrow("synchronizes", *event.synchronizes_with, index, 0);
      if (event.culprit) culprits.push_back(index);
    }
    if (failure_.kind == FailureKind::data_race && culprits.size() == 2) {
      svg += arrow("race", culprits[0], culprits[1], 8);
    }
    return svg + "</svg>";
  }

 private:
  struct Column {
    int left = 0;
    int width = 0;
  };

  const Column& column_of(int index) const { return columns_.at(failure_.trace[index].thread); }

  std::string box(int index, const std::function<std::string(const Position&)>& link) const {
    const TraceEvent& event = failure_.trace[index];
    const Column& column = column_of(index);
    std::string tip = describe(event);
    for (const Frame& frame : event.frames) tip += fmt::format("\n{} {}", display(frame.position), frame.function);
    const std::string target = event.frames.empty() ? "" : link(event.frames.front().position);
    return fmt::format(
        R"svg(<a class="event{}"{} transform="translate({} {})"><title>{}</title><rect width="{}" height="{}" rx="4"/>)svg"
        R"(<text x="8" y="15">{}</text><text class="faint" x="8" y="29">{}</text></a>)"
        "\n",
        event.culprit ? " culprit" : "", target.empty() ? "" : " href=\"" + target + "\"", column.left, tops_.at(index),
        escape_markup(tip), column.width, box_height, escape_markup(headline(event, index)),
        escape_markup(subline(event)));
  }

  // `offset` keeps arrows of different kinds between the same two events apart.
  std::string arrow(std::string_view kind, int from, int to, int offset) {
    if (!tops_.contains(from)) return "";
    const Column& source = column_of(from);
    const Column& target = column_of(to);
    const bool enters_left = source.left <= target.left;
    const int inward = enters_left ? 1 : -1;
    const int start = source.left < target.left ? source.left + source.width : source.left;
    const int end = enters_left ? target.left : target.left + target.width;
    const int lane = end - inward * (2 + arrows_++ % lanes) * lane_width;
    const int y = tops_.at(to) + box_height / 2 + offset;
    const std::string head =
        kind == "race" ? "" : fmt::format(R"(<path class="head" d="M{} {}l{} -4v8z"/>)", end, y, -8 * inward);
    return fmt::format(R"(<g class="{}"><path class="line" d="M{} {}H{}V{}H{}"/>{}</g>)", kind, start,
                       tops_.at(from) + box_height / 2 + offset, lane, y, end, head);
  }

  const Failure& failure_;
  std::map<int, Column> columns_;  // By thread.
  std::map<int, int> tops_;        // By event.
  std::map<int, int> gaps_;        // How many events are left out at each height.
  int width_ = gutter;
  int height_ = heading_height;
  int arrows_ = 0;
};

}  // namespace

std::string picture(const Failure& failure, const std::vector<int>& shown,
                    const std::function<std::string(const Position&)>& link) {
  return Picture(failure, shown).draw(link);
}

}  // namespace ordo::report
