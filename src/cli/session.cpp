// One run of a command: its time limit, its terminal, and the report that it builds up.
#include "cli/session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "report/formats.h"
#include "report/source_text.h"

namespace ordo::cli {

namespace fs = std::filesystem;

namespace {

struct Format {
  std::string ReportFiles::* file;
  std::string (*render)(const report::Report&);
};
constexpr std::array formats{
    Format{&ReportFiles::json, report::json_report}, Format{&ReportFiles::sarif, report::sarif_report},
    Format{&ReportFiles::junit, report::junit_report}, Format{&ReportFiles::html, report::html_report}};

constexpr double seconds_before_progress = 0.5;

bool is_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && kind != nullptr && std::string_view(kind) != "dumb";
}

bool wants_color(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  return is_terminal(descriptor) && (refusal == nullptr || *refusal == '\0');
}

std::string rough_time(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::max(seconds, 1.0));
  if (seconds < 90 * 60) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.0f} h", seconds / 3600);
  return seconds < 365 * 86400 ? fmt::format("{:.0f} days", seconds / 86400) : "years";
}

std::string progress_line(const Progress& progress) {
  std::string line = fmt::format("{}, {:.0f} a second", report::counted(progress.executions, "execution"),
                                 static_cast<double>(progress.executions) / progress.seconds);
  if (const double done = progress.fraction_done.value_or(0); done > 0 && done < 1) {
    line += fmt::format(", about {} left", rough_time(progress.seconds * (1 - done) / done));
  }
  return line;
}

}  // namespace

void require_writable(const fs::path& file) {
  const std::string refusal = "cannot write " + file.native();
  // `ordo check --json queue.cpp` is an easy slip.
  if (driver::is_source_name(file)) throw std::runtime_error(refusal + ": that is the name of a source file");
  if (fs::is_directory(file)) throw std::runtime_error(refusal + ": it is a folder");
  if (access((fs::exists(file) ? file : fs::absolute(file).parent_path()).c_str(), W_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), refusal);
  }
}

Session::Session(Options options) : options_(std::move(options)) {
  if (options_.timeout) {
    const std::chrono::duration<double> limit(*options_.timeout);
    deadline_ = std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::nanoseconds>(limit);
  }
  if (options_.patch == "-" || options_.markdown == "-") text_stream_ = stderr;
  style_ = {.color = wants_color(fileno(text_stream_)), .full_trace = options_.full_trace};
  report_.command = options_.command;
  quiet_ = std::any_of(formats.begin(), formats.end(),
                       [&](const Format& format) { return options_.reports.*format.file == "-"; });
}

bool Session::should_stop() const {
  return interrupted() || (deadline_ && std::chrono::steady_clock::now() >= *deadline_);
}

SearchOptions Session::search_options(const std::string& label) {
  SearchOptions search = options_.search;
  search.deadline = deadline_;
  if (is_terminal(STDERR_FILENO)) {
    search.on_progress = [this, label](const Progress& progress) {
      if (progress.seconds >= seconds_before_progress) status(progress_line(progress) + ": " + label);
    };
  }
  return search;
}

driver::Builder Session::make_builder() const {
  return {options_.no_cache ? driver::Cache() : driver::Cache::of_user(), options_.search.jobs,
          [this] { return should_stop(); }};
}

void Session::print_to(std::FILE* stream, const std::string& text) {
  status("");
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void Session::print(const std::string& text) {
  if (!quiet_) print_to(text_stream_, text);
}

void Session::write(const std::string& file, const std::string& text) {
  if (file == "-") return print_to(stdout, text);
  driver::write_file(file, text);
}

void Session::status(const std::string& line) {
  if ((line.empty() && !status_shown_) || !is_terminal(STDERR_FILENO)) return;
  // With wrapping off, a line too long for the window is cut short and can still be erased.
  std::fputs(fmt::format("\r\x1b[K\x1b[?7l{}\x1b[?7h", report::printable(line)).c_str(), stderr);
  status_shown_ = !line.empty();
}

void Session::add(report::ModelReport model) {
  const report::ModelReport& added = report_.models.emplace_back(std::move(model));
  if (added.result.verdict != Verdict::error) {
    print(report::model_text(added, report_, style_));
  } else if (!quiet_) {
    print_to(stderr, report::model_text(added, report_, {.color = wants_color(STDERR_FILENO)}));
  }
}

void Session::add(Verdict verdict, const std::string& reason) {
  report::ModelReport model;
  model.result.verdict = verdict;
  model.result.reason = reason;
  add(std::move(model));
}

void Session::require_writable_reports() const {
  for (const Format& format : formats) {
    const fs::path file = options_.reports.*format.file;
    if (!file.empty() && file != "-") require_writable(file);
  }
}

int Session::finish() {
  print(report::summary_text(report_, style_));
  for (const Format& format : formats) {
    const std::string& file = options_.reports.*format.file;
    if (file.empty() || file == "-") continue;
    try {
      require_writable(file);
      driver::write_file(file, format.render(report_));
    } catch (const std::exception& error) {
      if (report::overall(report_).result.reason != error.what()) add(Verdict::error, error.what());
    }
  }
  for (const Format& format : formats) {
    if (options_.reports.*format.file == "-") print_to(stdout, format.render(report_));
  }
  status("");
  if (std::ferror(stdout) != 0) {
    std::fputs("ordo: error: cannot write to standard output\n", stderr);
    return 2;
  }
  return report::exit_code(report_);
}

}  // namespace ordo::cli
