// The speed of the exhaustive search on C and C++ models, on two cores, under GoogleTest, and beside GenMC.
//
//   bench-checker [--genmc PATH] [c] [c++] [jobs] [memory] [googletest]
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <functional>
#include <map>

#include "../jobs/measure.h"
#include "instrument/driver/files.h"
#include "runs.h"

namespace {

using Arguments = std::vector<std::string>;

constexpr int rounds = 3;

struct Model {
  const char* file;  // Below stress/bench.
  int size;

  std::string path() const { return fmt::format("{}/{}", ORDO_BENCH, file); }
  std::string size_flag() const { return fmt::format("-DN={}", size); }
  std::string label() const { return fmt::format("{} N={}", std::filesystem::path(file).filename().native(), size); }

  Arguments with(Arguments options, const Arguments& flags = {}) const {
    options.insert(options.end(), {path(), "--", size_flag()});
    options.insert(options.end(), flags.begin(), flags.end());
    return options;
  }
};

constexpr std::array<Model, 10> c_models{{{"programs/counter.c", 9},
                                          {"programs/mcs_lock.c", 4},
                                          {"programs/mutex_counter.c", 4},
                                          {"programs/ping_pong_sc.c", 6},
                                          {"programs/readers.c", 19},
                                          {"programs/seqlock.c", 6},
                                          {"programs/ticket_lock.c", 7},
                                          {"programs/treiber_stack.c", 3},
                                          {"programs/triple_buffer.c", 8},
                                          {"programs/work_deque.c", 3}}};
constexpr std::array<Model, 4> cpp_models{{{"checker/models/condition_queue.cpp", 2},
                                           {"checker/models/shared_pointers.cpp", 3},
                                           {"checker/models/locked_containers.cpp", 8},
                                           {"checker/models/job_list.cpp", 2}}};
constexpr std::array<Model, 2> long_models{{{"programs/counter.c", 10}, {"programs/ping_pong_sc.c", 8}}};
constexpr Model million_executions{"programs/readers.c", 20};
constexpr Model googletest_model{"checker/models/counter_as_test.cpp", 9};

// Compiling included, on one core.
double time_model(const Model& model) {
  const bench::Check run = bench::check(model.with({"--jobs=1", "--no-cache"}));
  fmt::print("{:28} {:9} executions {:7.2f} s in all {:9.0f} a second\n", model.label(), run.executions, run.seconds,
             run.rate());
  std::fflush(stdout);
  return run.seconds;
}

bool measure_c(const std::string& genmc) {
  std::vector<double> ratios;
  double log_sum = 0;
  for (const Model& model : c_models) {
    const double ours = time_model(model);
    if (genmc.empty()) continue;
    const double theirs =
        bench::time_command({genmc, "-rc11", "-disable-estimation", "--", model.size_flag(), model.path()});
    fmt::print("{:28} {:28.2f} s {:6.1f}x\n", "  GenMC", theirs, theirs / ours);
    log_sum += std::log(ratios.emplace_back(theirs / ours));
  }
  if (genmc.empty()) return true;
  const bool mean = bench::at_least("times GenMC, geometric mean", std::exp(log_sum / c_models.size()), 5);
  return bench::at_least("times GenMC, worst", std::ranges::min(ratios), 2) && mean;
}

bool measure_cpp() {
  for (const Model& model : cpp_models) time_model(model);
  return true;
}

// How many times faster the first search is than the second, which must do the same work.
double compare(const Arguments& first, const Arguments& second) {
  bench::Times firsts;
  bench::Times seconds;
  for (int round = 0; round < rounds; ++round) {
    const bench::Check a = bench::check(first);
    const bench::Check b = bench::check(second);
    if (a.executions != b.executions) throw std::runtime_error("two searches of one program differ in executions");
    firsts.push_back(a.search_seconds);
    seconds.push_back(b.search_seconds);
  }
  fmt::print("({:.2f} s against {:.2f} s)\n", bench::median(firsts), bench::median(seconds));
  return bench::speed_ratio(firsts, seconds);
}

bool measure_jobs() {
  bool met = true;
  for (const Model& model : long_models) {
    const double ratio = compare(model.with({"--jobs=2"}), model.with({"--jobs=1"}));
    met = bench::at_least("speed-up of two jobs, " + model.label(), ratio, 1.8) && met;
  }
  return met;
}

bool measure_memory() {
  // The first run fills the cache, so that the second has no compiler in it.
  const Arguments arguments = million_executions.with({});
  const std::uint64_t executions = bench::check(arguments).executions;
  if (executions < 1'000'000) throw std::runtime_error("the memory model has under a million executions");
  return bench::at_most(fmt::format("peak MB of a job at {} executions", executions), bench::peak_megabytes(arguments),
                        100);
}

bool measure_googletest() {
  const double ratio = compare(googletest_model.with({"--jobs=1"}), googletest_model.with({"--jobs=1"}, {"-DAS_MAIN"}));
  return bench::at_least("rate under GoogleTest / rate under main", ratio, 0.5);
}

bool measure(Arguments words) {
  std::string genmc;
  if (const auto option = std::ranges::find(words, "--genmc"); words.end() - option > 1) {
    genmc = option[1];
    words.erase(option, option + 2);
  }
  const std::map<std::string, std::function<bool()>> parts{{"c", [&] { return measure_c(genmc); }},
                                                           {"c++", measure_cpp},
                                                           {"googletest", measure_googletest},
                                                           {"jobs", measure_jobs},
                                                           {"memory", measure_memory}};
  for (const std::string& word : words) {
    if (!parts.contains(word)) throw std::runtime_error("usage: [--genmc PATH] [c] [c++] [googletest] [jobs] [memory]");
  }
  const ordo::driver::TemporaryFolder cache;
  setenv("ORDO_CACHE_DIR", cache.path().c_str(), 1);
  bool met = true;
  for (const auto& [name, part] : parts) {
    if (words.empty() || std::ranges::find(words, name) != words.end()) met = part() && met;
  }
  return met;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return measure({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-checker: {}\n", error.what());
    return 2;
  }
}
