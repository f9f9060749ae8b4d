// One run of a command: its time limit, its terminal, and the report that it builds up.
#pragma once

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>

#include "cli/options.h"
#include "instrument/driver/builder.h"
#include "report/report.h"
#include "report/text.h"

namespace ordo::cli {

// Throws, naming the cause, if `file` cannot be written or has the name of a source file.
void require_writable(const std::filesystem::path& file);

class Session {
 public:
  explicit Session(Options options);

  const Options& options() const { return options_; }
  const report::TextStyle& style() const { return style_; }
  report::Report& report() { return report_; }

  // Whether the time is up or the user has interrupted.
  bool should_stop() const;

  // The user's options with the deadline, showing progress under `label` on a terminal.
  SearchOptions search_options(const std::string& label);

  // One that honours --jobs, --no-cache and `should_stop`.
  driver::Builder make_builder() const;

  // Text for a person. It is dropped if a report goes to standard output.
  void print(const std::string& text);
  // To a file, or for `-` to standard output.
  void write(const std::string& file, const std::string& text);
  // A line that the next `print` or `status` replaces. It is shown only on a terminal.
  void status(const std::string& line);

  // Adds a model's result to the report, and prints it.
  void add(report::ModelReport model);
  // Adds a result that belongs to no model.
  void add(Verdict verdict, const std::string& reason);

  // Throws if a report could not be written, so that no search is wasted.
  void require_writable_reports() const;
  // Writes the reports and returns the exit code.
  int finish();

 private:
  void print_to(std::FILE* stream, const std::string& text);

  Options options_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  report::TextStyle style_;
  report::Report report_;
  std::FILE* text_stream_ = stdout;
  bool quiet_ = false;
  bool status_shown_ = false;
};

}  // namespace ordo::cli
