// Times `ordo audit` against `ordo check` on the benchmark programs, with every order made seq_cst.
//
// Both run as whole processes on one core with nothing cached. The times are CPU times, children included.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "instrument/driver/files.h"
#include "instrument/driver/process.h"
#include "instrument/driver/toolchain.h"

namespace {

namespace fs = std::filesystem;
using namespace ordo::driver;

constexpr double most_checks = 4;

struct Program {
  std::string_view name;
  int size;
};
constexpr std::array<Program, 10> programs{{{"counter", 8},
                                            {"mcs_lock", 5},
                                            {"mutex_counter", 5},
                                            {"ping_pong_sc", 7},
                                            {"readers", 17},
                                            {"seqlock", 5},
                                            {"ticket_lock", 8},
                                            {"treiber_stack", 4},
                                            {"triple_buffer", 7},
                                            {"work_deque", 4}}};

void copy_as_seq_cst(const fs::path& from, const fs::path& to) {
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    std::string text = read_file(entry.path()).value_or("");
    for (const std::string order : {"relaxed", "consume", "acquire", "release", "acq_rel"}) {
      const std::string word = "memory_order_" + order;
      for (std::size_t at; (at = text.find(word)) != std::string::npos;)
        text.replace(at, word.size(), "memory_order_seq_cst");
    }
    write_file(to / entry.path().filename(), text);
  }
}

double children_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

struct Run {
  double seconds;
  nlohmann::json report;
};

Run run(const std::string& command, const fs::path& source, int size) {
  const double before = children_seconds();
  const Command line{own_executable().parent_path() / "ordo",
                     command,
                     source,
                     "--jobs=1",
                     "--no-cache",
                     "--json=-",
                     "--",
                     fmt::format("-DN={}", size)};
  const Finished finished = run_all({line}, 1, [] { return false; }).front();
  if (finished.status != 0)
    throw std::runtime_error(fmt::format("ordo {} {}: {}", command, source.native(), finished.output));
  return {children_seconds() - before, nlohmann::json::parse(finished.output)};
}

bool measure(const std::vector<std::string_view>& chosen) {
  const TemporaryFolder folder;
  copy_as_seq_cst(ORDO_PROGRAMS, folder.path());
  fmt::print("{:14} {:>3} {:>7} {:>9} {:>9} {:>8} {:>8} {:>7}\n", "program", "N", "orders", "weakened", "unproven",
             "check s", "audit s", "checks");
  double log_sum = 0;
  int count = 0;
  bool all_proven = true;
  for (const auto& [name, size] : programs) {
    if (!chosen.empty() && std::ranges::find(chosen, name) == chosen.end()) continue;
    const fs::path source = folder.path() / fmt::format("{}.c", name);
    const Run check = run("check", source, size);
    const Run audit = run("audit", source, size);
    int weakened = 0;
    int unproven = 0;
    for (const nlohmann::json& site : audit.report.at("sites")) {
      unproven += site.at("needs").is_null();
      weakened += !site.at("needs").is_null() && site.at("needs") != site.at("order");
    }
    const double ratio = audit.seconds / check.seconds;
    fmt::print("{:14} {:3} {:7} {:9} {:9} {:8.2f} {:8.2f} {:7.2f}\n", name, size, audit.report.at("sites").size(),
               weakened, unproven, check.seconds, audit.seconds, ratio);
    std::fflush(stdout);
    log_sum += std::log(ratio);
    ++count;
    all_proven = all_proven && unproven == 0;
  }
  if (count == 0) throw std::runtime_error("no such program");
  const double mean = std::exp(log_sum / count);
  fmt::print("an audit costs {:.2f} checks (geometric mean); wanted at most {}\n", mean, most_checks);
  return mean <= most_checks && all_proven;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return measure({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-audit: {}\n", error.what());
    return 2;
  }
}
