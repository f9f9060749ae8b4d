// Shares the rounds among one server for each job, until one fails.
#include "runtime/stress/stress.h"

#include <fmt/core.h>

#include <charconv>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>

#include "engine/mix.h"
#include "runtime/stress/failure.h"
#include "runtime/stress/server.h"
#include "runtime/stress/watchdog.h"

namespace ordo::stress {
namespace {

constexpr std::uint64_t usual_rounds = 500;
constexpr std::uint64_t rounds_without_threads = 20;
constexpr Seconds usual_time{10};
constexpr int watchdogs_in_longest_round = 30;
constexpr std::chrono::milliseconds patience{20};

std::optional<std::uint32_t> replayed_seed(const std::string& token) {
  if (token.empty()) return std::nullopt;
  std::uint32_t seed = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), seed);
  if (error != std::errc{} || *end != '\0') throw std::runtime_error("'" + token + "' is not the seed of a round");
  return seed;
}

class Rounds {
 public:
  Rounds(const std::filesystem::path& program, const StressOptions& options, std::uint64_t seed,
         const SearchOptions& search, const std::function<bool()>& should_stop)
      : program_(program),
        options_(options),
        seed_(seed),
        search_(search),
        should_stop_(should_stop),
        replayed_(replayed_seed(search.replay)) {
    result_.verdict = Verdict::passed;
  }

  Result run() {
    std::vector<std::jthread> jobs;
    for (int job = 0; job < search_.jobs; ++job) jobs.emplace_back([this] { work(); });
    jobs.clear();
    result_.outputs.assign(outputs_.begin(), outputs_.end());
    result_.seconds = elapsed().count();
    return std::move(result_);
  }

 private:
  Seconds elapsed() const { return std::chrono::steady_clock::now() - started_; }

  void work() try {
    std::optional<Server> server;
    while (const std::optional<std::uint32_t> seed = next_seed()) {
      if (!server) server.emplace(program_, search_.arguments);
      run_round(*server, *seed);
    }
  } catch (const std::exception& error) {
    conclude(Verdict::error, error.what());
  }

  std::optional<std::uint32_t> next_seed() {
    const std::scoped_lock lock(mutex_);
    const bool enough = options_.rounds ? begun_ == *options_.rounds
                                        : begun_ == usual_rounds || (begun_ > 0 && elapsed() > usual_time) ||
                                              (!had_threads_ && result_.executions >= rounds_without_threads);
    if (over_ || enough) return std::nullopt;
    return replayed_.value_or(static_cast<std::uint32_t>(engine::mix(seed_, begun_++)));
  }

  void run_round(Server& server, std::uint32_t seed) {
    const Seconds limit(options_.watchdog_seconds);
    Watchdog watchdog(server.board(), limit);
    server.start_round(seed, search_.allow_leaks);
    while (!over_) {
      if (should_stop_()) return conclude(Verdict::incomplete, "stopped before the last round");
      if (const std::optional<int> status = server.wait(patience)) {
        if (*status == 0 && server.board().finding.what == Found::nothing) return passed(server, watchdog.elapsed());
        return fail(server, seed, [&] { return describe_end(program_, server, *status); });
      }
      if (const std::optional<Hang> hang = watchdog.check(longest())) {
        return fail(server, seed, [&] { return describe_hang(program_, server, *hang, watchdog.collect_stacks()); });
      }
      if (!search_.deadline && !longest() && watchdog.elapsed() > watchdogs_in_longest_round * limit) {
        return conclude(
            Verdict::incomplete,
            fmt::format("no round has ended in {:.0f} s; give it longer with --timeout", watchdog.elapsed().count()));
      }
    }
  }

  std::optional<Seconds> longest() {
    const std::scoped_lock lock(mutex_);
    return longest_;
  }

  void passed(Server& server, Seconds time) {
    const std::scoped_lock lock(mutex_);
    ++result_.executions;
    longest_ = std::max(time, longest_.value_or(time));
    had_threads_ |= server.board().threads > 1;
    if (search_.outputs) outputs_.insert(server.output());
    if (search_.on_progress && elapsed() - reported_ > Seconds(0.2)) {
      reported_ = elapsed();
      search_.on_progress({result_.executions, reported_.count(), std::nullopt});
    }
  }

  void fail(Server& server, std::uint32_t seed, const std::function<Failure()>& describe) {
    if (over_.exchange(true)) return;
    const std::scoped_lock lock(mutex_);
    result_.verdict = Verdict::error;  // Until there is a description.
    try {
      Failure& failure = result_.failure.emplace(describe());
      failure.output = server.output();
      failure.token = std::to_string(seed);
      result_.verdict = Verdict::failed;
    } catch (const std::exception& error) {
      result_.reason = std::string("a round failed, but ") + error.what();
    }
  }

  void conclude(Verdict verdict, const std::string& reason) {
    if (over_.exchange(true)) return;
    const std::scoped_lock lock(mutex_);
    result_.verdict = verdict;
    result_.reason = reason;
  }

  const std::filesystem::path& program_;
  const StressOptions& options_;
  const std::uint64_t seed_;
  const SearchOptions& search_;
  const std::function<bool()>& should_stop_;
  const std::optional<std::uint32_t> replayed_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::atomic<bool> over_{false};  // Whoever sets it gives the verdict.

  std::mutex mutex_;  // Guards the rest.
  Result result_;
  std::uint64_t begun_ = 0;
  bool had_threads_ = false;
  std::optional<Seconds> longest_;
  Seconds reported_{};
  std::set<std::string> outputs_;
};

}  // namespace

Result stress(const std::filesystem::path& program, const StressOptions& options, std::uint64_t seed,
              const SearchOptions& search, const std::function<bool()>& should_stop) {
  return Rounds(program, options, seed, search, should_stop).run();
}

}  // namespace ordo::stress
