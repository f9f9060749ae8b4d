// What ordo adds to compiling a 50-line model, and how soon it searches an unchanged one.
#include <fmt/core.h>

#include <cstdlib>
#include <exception>

#include "../jobs/measure.h"
#include "instrument/driver/files.h"
#include "instrument/driver/toolchain.h"
#include "runs.h"

namespace {

constexpr int rounds = 7;

bool measure() {
  const std::string model = ORDO_BENCH "/checker/models/ring.cpp";
  bench::Times compile;
  bench::Times first;
  bench::Times unchanged;
  const auto outside_search = [&] {
    const bench::Check run = bench::check({model});
    return run.seconds - run.search_seconds;
  };
  for (int round = 0; round < rounds; ++round) {
    const ordo::driver::TemporaryFolder folder;
    setenv("ORDO_CACHE_DIR", folder.path().c_str(), 1);
    compile.push_back(bench::time_command({ordo::driver::clang(), "--driver-mode=g++", "-std=c++20", "-O1", "-g", "-c",
                                           model, "-o", folder.path() / "model.o"}));
    first.push_back(outside_search());
    unchanged.push_back(outside_search());
  }
  fmt::print("medians of {}: clang++ -O1 -g -c {:.0f} ms; search aside, first check {:.0f} ms, unchanged {:.1f} ms\n",
             rounds, 1e3 * bench::median(compile), 1e3 * bench::median(first), 1e3 * bench::median(unchanged));
  const bool first_is_quick = bench::at_most("first check / compile", bench::speed_ratio(compile, first), 1.5);
  return bench::at_most("unchanged model / compile", bench::speed_ratio(compile, unchanged), 0.1) && first_is_quick;
}

}  // namespace

int main() {
  try {
    return measure() ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-startup: {}\n", error.what());
    return 2;
  }
}
