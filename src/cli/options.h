// The command line, parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/search.h"
#include "runtime/stress/stress.h"

namespace ordo::cli {

// Where each report goes: a file, `-` for standard output, or nowhere if empty.
struct ReportFiles {
  std::string json;
  std::string sarif;
  std::string junit;
  std::string html;
};

struct Options {
  std::string command;  // "check", "audit" or "stress".

  std::vector<std::string> files;
  std::vector<std::string> target_files;
  std::string build_folder;        // Of -p.
  std::vector<std::string> flags;  // Those after `--`.
  std::string filter;              // Of GoogleTest names.
  bool no_cache = false;

  SearchOptions search;  // All but the deadline, the replay and the progress callback.
  std::optional<double> timeout;
  std::uint64_t seed = 0;
  std::string replay;
  bool gdb = false;
  std::string replay_here;  // A compiled model: this process is the one that the debugger runs.

  stress::StressOptions stress;

  ReportFiles reports;
  bool full_trace = false;

  std::string patch;
  bool strict = false;
  std::vector<std::string> only;
  std::string markdown;
  bool evidence = false;
  bool no_consume_note = false;
};

struct ParsedOptions {
  Options options;    // After an error, only the command and the report files.
  std::string help;   // If not empty, print it and do nothing else.
  std::string error;  // One line.
};

// `arguments` follow the program's name.
ParsedOptions parse_options(const std::vector<std::string>& arguments);

}  // namespace ordo::cli
