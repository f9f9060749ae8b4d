#include "runtime/workers.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "runtime/checker.h"
#include "runtime/recorder.h"

namespace ordo::runtime {

namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr int executions_between_checks = 64;
// In steps, for each pass that searches only short executions.
constexpr std::uint64_t short_search_budget = 2'000'000;
// A fork costs about a millisecond, so a worker does several times that much before each.
constexpr auto time_between_forks = std::chrono::milliseconds(4);

class Worker {
 public:
  Worker(const std::filesystem::path& model, const SearchOptions& options, Crew& crew)
      : options_(options), crew_(crew), checker_(model, options) {}

  Result run_share() {
    Result result = options_.replay.empty() ? search() : checker_.replay(options_.replay);
    if (result.verdict != Verdict::passed) crew_.stop = true;
    crew_.executions += result.executions;
    flush_counts();
    run.symmetry.enable(false);
    run.gaps = nullptr;
    if (result.failure) checker_.explain(result);
    checker_.add_coverage(result);
    result.outputs.assign(outputs_.begin(), outputs_.end());
    result.load_buffering.insert(result.load_buffering.end(), pairs_.begin(), pairs_.end());
    crew_.share_left[slot_] = 0;
    crew_.busy[slot_] = false;
    return result;
  }

 private:
  Result search() {
    std::unique_ptr<engine::Engine> engine;
    if (options_.engine == EngineKind::relacy) {
      engine = engine::make_relacy(options_.relacy, options_.max_steps, "");
    } else {
      engine =
          std::make_unique<engine::Exhaustive>(engine::ExhaustiveOptions{.max_steps = options_.max_steps,
                                                                         .max_steps_of_thread = crew_.steps_of_thread,
                                                                         .shard = options_.shard,
                                                                         .shards = options_.shards,
                                                                         .replay = {}},
                                               crew_.pass);
      exhaustive_ = static_cast<engine::Exhaustive*>(engine.get());
    }

    run.symmetry.enable(crew_.symmetry);
    run.waits = &crew_.waits;
    if (exhaustive_ != nullptr && crew_.steps_of_thread == 0 && !crew_.pass.allowance().keeps_a_round)
      run.gaps = &crew_.gaps;
    Result clean;
    clean.verdict = Verdict::passed;
    // The first execution is recorded, which gives the sites their variables' names.
    std::optional<Recorder> naming(std::in_place, *run.image, 0);
    for (std::uint64_t count = 1; !crew_.stop.load(std::memory_order_relaxed) && engine->begin(); ++count) {
      run.recorder = count == 1 ? &*naming : nullptr;
      std::optional<Result> result = checker_.check(*engine);
      run.recorder = nullptr;
      if (!result && crew_.refuted()) return {};
      if (!used_symmetry_ && run.symmetry.used()) crew_.used_symmetry = used_symmetry_ = true;
      if (used_symmetry_) {
        // Nothing that is found is believed until it is found again without symmetry.
        if (result || run.symmetry.broken() || exhaustive_->breaks_symmetry() || !exhaustive_->load_buffering().empty())
          return {};
      }
      const bool too_long = !run.finding && engine->ending() == engine::Ending::too_long;
      if (too_long) crew_.hit_step_limit = true;
      if (result && !(too_long && crew_.steps_of_thread != 0)) return *result;
      if (exhaustive_ != nullptr) {
        if (std::optional<Result> stopped = note_load_buffering()) return *stopped;
        if (exhaustive_->cut_loud_round() && clean.reason_frames.empty()) clean.reason_frames = cut_loop();
      }
      if (crew_.steps_of_thread != 0 && over_budget()) break;
      count_execution(engine->ending());
      if (count % executions_between_checks == 0) check_in();
    }
    return clean;
  }

  void count_execution(engine::Ending ending) {
    if (exhaustive_ != nullptr && !exhaustive_->owns_execution()) return;
    const bool complete = ending == engine::Ending::complete;
    ++(complete ? executions_ : abandoned_);
    if (complete && options_.outputs) outputs_.insert(run.plain_output);
  }

  bool over_budget() {
    for (const Thread* thread : run.live) steps_ += thread->loops.operations() + 1;
    return steps_ > short_search_budget;
  }

  static std::vector<Frame> cut_loop() {
    for (const Thread* thread : run.live) {
      if (!thread->finished && thread->loops.cycle_site())
        return frames_of(user_frames(nullptr, thread->loops.cycle_site()));
    }
    return {};
  }

  std::optional<Result> note_load_buffering() {
    while (pairs_.size() < exhaustive_->load_buffering().size()) {
      const LoadBufferingPair& pair =
          pairs_.emplace_back(describe(exhaustive_->load_buffering()[pairs_.size()], token_of(*exhaustive_)));
      if (!options_.allowed_load_buffering || options_.allowed_load_buffering->contains({pair.read, pair.write}))
        continue;
      Result result;
      result.verdict = Verdict::incomplete;
      result.reason = "these orders open a load-buffering pair";
      return result;
    }
    return std::nullopt;
  }

  void flush_counts() {
    crew_.executions += std::exchange(executions_, 0);
    crew_.abandoned += std::exchange(abandoned_, 0);
  }

  void check_in() {
    const SteadyClock::time_point now = SteadyClock::now();
    if (now - last_check_in_ < time_between_forks) return;
    last_check_in_ = now;
    flush_counts();
    if (kill(crew_.supervisor, 0) != 0) _exit(1);
    if (exhaustive_ == nullptr) return;
    crew_.share_left[slot_] = static_cast<float>(exhaustive_->share_left());
    for (int slot = 0; slot < std::min(options_.jobs, Crew::max_workers); ++slot) {
      if (!crew_.busy[slot] && exhaustive_->can_split() && !crew_.busy[slot].exchange(true)) split(slot);
    }
  }

  void split(int free_slot) {
    ++crew_.started;
    const pid_t child = fork();
    if (child < 0) {
      --crew_.started;
      return;
    }
    if (child == 0) slot_ = free_slot;
    exhaustive_->keep_part(child == 0 ? 0 : 1);
    last_check_in_ = SteadyClock::now();
  }

  const SearchOptions& options_;
  Crew& crew_;
  Checker checker_;
  engine::Exhaustive* exhaustive_ = nullptr;
  int slot_ = 0;
  bool used_symmetry_ = false;
  std::uint64_t executions_ = 0;
  std::uint64_t abandoned_ = 0;
  std::uint64_t steps_ = 0;
  std::set<std::string> outputs_;
  std::vector<LoadBufferingPair> pairs_;
  SteadyClock::time_point last_check_in_ = SteadyClock::now();
};

}  // namespace

Result work(const std::filesystem::path& model, const SearchOptions& options, Crew& crew) {
  crew.busy[0] = true;
  crew.share_left[0] = 1;
  return Worker(model, options, crew).run_share();
}

}  // namespace ordo::runtime
