// Times `ordo audit` against `ordo check` on the benchmark programs, with every order made seq_cst, and then on
// generated programs with 50 and 500 orders. Arguments choose programs by name; the second part is `scaling`.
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
#include "shapes.h"

namespace {

namespace fs = std::filesystem;
using namespace ordo::driver;

constexpr double most_checks = 4;
constexpr int few_orders = 50;
constexpr int many_orders = 10 * few_orders;
// Twice what the sizes alone would give, since each order's evidence is an execution that grows with the program.
constexpr double most_growth = 20;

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
  if (finished.status > 1)
    throw std::runtime_error(fmt::format("ordo {} {}: {}", command, source.native(), finished.output));
  return {children_seconds() - before, nlohmann::json::parse(finished.output)};
}

int unproven_in(const Run& audit) {
  return static_cast<int>(
      std::ranges::count_if(audit.report.at("sites"), [](const auto& site) { return site.at("needs").is_null(); }));
}

bool measure_scaling() {
  const TemporaryFolder folder;
  const fs::path source = folder.path() / "shape.c";
  fmt::print("{:14} {:>12} {:>12} {:>12} {:>12} {:>7}\n", "shape", "check 50 s", "check 500 s", "audit 50 s",
             "audit 500 s", "growth");
  double log_sum = 0;
  bool all_proven = true;
  for (const bench::Shape& shape : bench::shapes) {
    std::vector<double> checks;
    std::vector<double> audits;
    for (const int orders : {few_orders, many_orders}) {
      write_file(source, bench::source_of(shape, orders));
      checks.push_back(run("check", source, orders).seconds);
      const Run audit = run("audit", source, orders);
      audits.push_back(audit.seconds);
      all_proven = all_proven && std::ssize(audit.report.at("sites")) == orders && unproven_in(audit) == 0;
    }
    fmt::print("{:14} {:12.2f} {:12.2f} {:12.2f} {:12.2f} {:7.1f}\n", shape.name, checks[0], checks[1], audits[0],
               audits[1], audits[1] / audits[0]);
    std::fflush(stdout);
    log_sum += std::log(audits[1] / audits[0]);
  }
  const double mean = std::exp(log_sum / bench::shapes.size());
  fmt::print("ten times the orders take {:.1f} times as long (geometric mean); wanted at most {}{}\n", mean,
             most_growth, all_proven ? "" : "; some orders are unproven");
  return mean <= most_growth && all_proven;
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
    const int unproven = unproven_in(audit);
    for (const nlohmann::json& site : audit.report.at("sites")) {
      weakened += !site.at("needs").is_null() && site.at("needs") != site.at("order");
    }
    if (audit.report.at("verdict") != "verified") throw std::runtime_error(source.native() + " is not verified");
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
    std::vector<std::string_view> chosen(argv + 1, argv + argc);
    const bool all = chosen.empty();
    const bool scaling = std::erase(chosen, "scaling") > 0;
    const bool is_cheap = (scaling && chosen.empty()) || measure(chosen);
    return (!(all || scaling) || measure_scaling()) && is_cheap ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-audit: {}\n", error.what());
    return 2;
  }
}
