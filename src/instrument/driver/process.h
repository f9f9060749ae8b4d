// Runs other programs, with no shell in between, and never leaves one behind.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace ordo::driver {

// The program, which is looked for in PATH, then its arguments.
using Command = std::vector<std::string>;

// Settings of the form NAME=VALUE, which take the place of those in this process's environment.
using Variables = std::vector<std::string>;

struct Finished {
  int status = 0;      // The exit code, or 128 plus the signal.
  std::string output;  // Standard output and standard error, as they were interleaved.
};

// Thrown when `should_stop` ends the work.
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped") {}
};

// Runs up to `jobs` commands at a time and returns what each did, in order. `variables` has an entry for each, or none.
std::vector<Finished> run_all(const std::vector<Command>& commands, int jobs, const std::function<bool()>& should_stop,
                              const std::vector<Variables>& variables = {});

// Runs a program on this process's own standard streams, and returns its status.
int run_attached(const Command& command);

}  // namespace ordo::driver
