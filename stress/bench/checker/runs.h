// Runs the ordo command, and other programs, against the clock.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

// Wall-clock seconds. Throws unless the command exits with 0.
double time_command(const std::vector<std::string>& command);

struct Check {
  double seconds = 0;  // Of the whole process.
  double search_seconds = 0;
  std::uint64_t executions = 0;

  double rate() const { return static_cast<double>(executions) / search_seconds; }
};

// Runs `ordo check arguments...`. Throws unless the verdict is `verified`.
Check check(const std::vector<std::string>& arguments);

// The largest resident size, in megabytes, of any process that the check starts.
double peak_megabytes(const std::vector<std::string>& arguments);

// Prints a figure beside its target, and returns whether it meets it.
bool at_least(const std::string& what, double value, double target);
bool at_most(const std::string& what, double value, double target);

}  // namespace bench
