// Runs the ordo command, and other programs, against the clock.
#include "runs.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "../jobs/measure.h"
#include "instrument/driver/process.h"
#include "instrument/driver/toolchain.h"

namespace bench {
namespace {

using ordo::driver::Command;

std::string output_of(const Command& command) {
  const ordo::driver::Finished finished = ordo::driver::run_all({command}, 1, {}).front();
  if (finished.status != 0) throw std::runtime_error(command.front() + " failed:\n" + finished.output);
  return finished.output;
}

Command check_command(const std::vector<std::string>& arguments) {
  Command command{ordo::driver::own_executable().parent_path() / "ordo", "check", "--json", "-"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

bool judge(const std::string& what, double value, const char* relation, double target, bool met) {
  fmt::print("{:58} {:7.2f}  {} {:<5} {}\n", what, value, relation, target, met ? "ok" : "MISS");
  std::fflush(stdout);
  return met;
}

}  // namespace

double time_command(const Command& command) {
  const Clock::time_point start = Clock::now();
  output_of(command);
  return nanoseconds_since(start) / 1e9;
}

Check check(const std::vector<std::string>& arguments) {
  const Clock::time_point start = Clock::now();
  const std::string output = output_of(check_command(arguments));
  const double seconds = nanoseconds_since(start) / 1e9;
  const nlohmann::json report = nlohmann::json::parse(output);
  if (report.at("verdict") != "verified") throw std::runtime_error("not verified:\n" + output);
  return {seconds, report.at("seconds"), report.at("executions")};
}

// wait4 gives the peak of one child and its descendants, where getrusage would include every earlier compiler.
double peak_megabytes(const std::vector<std::string>& arguments) {
  const pid_t child = fork();
  if (child == 0) _exit(ordo::driver::run_all({check_command(arguments)}, 1, {}).front().status);
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0) throw std::runtime_error("the check failed");
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

bool at_least(const std::string& what, double value, double target) {
  return judge(what, value, "at least", target, value >= target);
}

bool at_most(const std::string& what, double value, double target) {
  return judge(what, value, "at most ", target, value <= target);
}

}  // namespace bench
