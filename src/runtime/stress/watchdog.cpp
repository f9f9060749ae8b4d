// A deadlock is certain: the kernel says that every thread sleeps with no timeout. A livelock is a judgement.
#include "runtime/stress/watchdog.h"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace ordo::stress {
namespace {

constexpr Seconds between_looks{0.05};
constexpr Seconds asleep_for_good{1};  // A timer's signal handler, or another process, might still wake a thread.
constexpr std::uint64_t operations_of_a_spin = 200;
constexpr int times_the_usual = 100;

// The file holds the number of the call that the thread is blocked in, then its arguments. The fourth is the timeout.
bool sleeps_for_ever(const std::filesystem::path& task) {
  std::ifstream file(task / "syscall");
  long number = 0;
  std::string argument;
  file >> number >> argument >> argument >> argument >> argument;
  return file && number == SYS_futex && argument == "0x0";
}

}  // namespace

bool Watchdog::sample(Samples& samples) const {
  std::map<std::string, unsigned> records;
  for (unsigned i = 0; i < board_.records_in_use(); ++i) records[std::to_string(board_.record[i].id)] = i;
  int strangers = 0;
  std::error_code error;
  std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", board_.round.load()), error);
  for (; !error && task != std::filesystem::directory_iterator(); task.increment(error)) {
    const auto found = records.find(task->path().filename());
    if (found == records.end()) {
      ++strangers;
      continue;
    }
    const ThreadRecord& record = board_.record[found->second];
    samples[found->second] = {sleeps_for_ever(task->path()), record.operations, record.changes};
  }
  return !error && !samples.empty() && strangers <= 2;  // ThreadSanitizer has two of its own after a fork.
}

std::optional<Hang> Watchdog::check(std::optional<Seconds> usual) {
  const Clock::time_point now = Clock::now();
  if (now - looked_ < between_looks) return std::nullopt;
  const Seconds interval = std::min<Seconds>(now - looked_, 4 * between_looks);
  looked_ = now;
  watched_ += interval;

  Samples samples;
  const auto same_changes = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.changes == b.second.changes;
  };
  if (sample(samples) && std::ranges::equal(samples, at_last_change_, same_changes)) {
    unchanged_ += interval;
  } else {
    at_last_change_ = samples;
    unchanged_ = asleep_ = {};
  }
  const auto all = [&](auto condition) {
    return unchanged_ > Seconds{} && std::ranges::all_of(samples, [&](const auto& each) {
             return condition(each.second, each.second.operations - at_last_change_[each.first].operations);
           });
  };

  const bool all_asleep = all([](const Sample& thread, std::uint64_t) { return thread.asleep; });
  asleep_ = all_asleep ? asleep_ + interval : Seconds{};
  if (asleep_ >= std::min(limit_, asleep_for_good)) return Hang{FailureKind::deadlock, "every thread waits for ever"};
  if (all_asleep) return std::nullopt;

  // A program that has taken this long before is not hanging.
  if (watched_ < std::max(limit_, times_the_usual * usual.value_or(Seconds{}))) return std::nullopt;
  if (usual) {
    return Hang{FailureKind::livelock,
                fmt::format("this round has run for {:.1f} s, and no other took more than {:.3f} s", elapsed().count(),
                            usual->count())};
  }
  const auto idle = [](const Sample& thread, std::uint64_t done) {
    return thread.asleep || done >= operations_of_a_spin;
  };
  if (unchanged_ < limit_ || !all(idle)) return std::nullopt;
  return Hang{
      FailureKind::livelock,
      fmt::format("every thread has waited or spun for {:.1f} s, and no atomic has changed", unchanged_.count())};
}

std::vector<StuckThread> Watchdog::collect_stacks() {
  Samples samples;
  sample(samples);
  std::vector<StuckThread> threads;
  for (const auto& [record, each] : samples) {
    threads.push_back({record, each.asleep});
    tgkill(board_.round, board_.record[record].id, stack_signal);
  }
  // A thread that blocks signals never answers.
  const auto answered = [&](const StuckThread& thread) { return board_.record[thread.record].has_stack.load(); };
  for (int tries = 0; tries < 100 && !std::ranges::all_of(threads, answered); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return threads;
}

}  // namespace ordo::stress
