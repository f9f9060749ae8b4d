#include "runtime/search.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "runtime/checker.h"
#include "runtime/children.h"
#include "runtime/results.h"
#include "runtime/workers.h"

namespace ordo {

namespace {

using namespace runtime;
using SteadyClock = std::chrono::steady_clock;

// Each round more multiplies the search, and a loop that needs this many will need ever more.
constexpr int max_rounds_allowed = 5;

Result error(std::string reason) {
  Result result;
  result.reason = std::move(reason);
  return result;
}

class Search {
 public:
  Search(const std::filesystem::path& model, const SearchOptions& options) : model_(model), options_(options) {}

  Result run() {
    Result result = run_passes();
    result.seconds = seconds();
    return result;
  }

 private:
  struct Unmap {
    void operator()(Crew* crew) const { munmap(crew, sizeof(Crew)); }
  };

  double seconds() const { return std::chrono::duration<double>(SteadyClock::now() - start_).count(); }

  Result run_passes() {
    const bool proves = options_.engine == EngineKind::exhaustive && options_.replay.empty();
    const bool sharded = options_.shards > 1;
    for (engine::Allowance allowance;;) {
      Result result = run_pass(allowance, 0);
      std::optional<Waits::Plan> plan = crew_->waits.next_plan(crew_->pass.tried_lock());
      if (crew_->gaps.refuted()) plan = {Sleep::unabridged};
      if (plan && result.verdict != Verdict::failed && !cut_short_) {
        waits_ = *plan;
        allowance.keeps_a_round |= crew_->gaps.refuted();
        search_whole();
        continue;
      }
      if (crew_->used_symmetry && result.verdict > Verdict::passed && !cut_short_) {
        symmetry_ = false;
        search_whole();
        continue;
      }
      if (proves && result.verdict == Verdict::incomplete && crew_->hit_step_limit)
        return search_short_executions(result);
      if (!proves || result.verdict != Verdict::passed) return result;

      const std::optional<engine::Allowance> wider = crew_->pass.wider_allowance();
      if (options_.shards > 1 &&
          (crew_->pass.needs_whole_view() || crew_->waits.needs_whole_view() || crew_->gaps.needs_whole_view())) {
        search_whole();
      } else if (!wider) {
        result.reason_frames.clear();
        if (sharded) return result;
        result.verdict = result.executions == 0 ? Verdict::incomplete : Verdict::verified;
        if (result.executions == 0) result.reason = "no execution runs to its end; does ordo_assume exclude them all?";
        return result;
      } else if ((allowance = *wider).rounds > max_rounds_allowed) {
        result.verdict = Verdict::incomplete;
        result.reason = fmt::format(
            "other threads can see each round of this loop, and it can go round without end; {} alike were searched",
            max_rounds_allowed);
        return result;
      }
    }
  }

  // What other shards will do after this one's finding is unknown, so this one must not rely on them.
  void search_whole() {
    options_.shard = 0;
    options_.shards = 1;
  }

  // Nothing can be proven any more, but a failure is still a failure.
  Result search_short_executions(Result incomplete) {
    options_.jobs = 1;
    waits_.sleep = Sleep::unabridged;
    for (int steps = 12; steps < std::min(options_.max_steps, 600); steps += steps / 2) {
      Result result = run_pass({}, steps);
      if (result.verdict == Verdict::failed) return result;
      incomplete.executions = std::max(incomplete.executions, result.executions);
    }
    return incomplete;
  }

  Result run_pass(engine::Allowance allowance, int steps_of_thread) {
    void* memory =
        mmap(nullptr, sizeof(Crew), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    crew_.reset(new (memory) Crew(allowance, waits_));
    crew_->supervisor = getpid();
    crew_->steps_of_thread = steps_of_thread;
    crew_->symmetry = symmetry_ && steps_of_thread == 0;

    const auto share = [&] {
      try {
        return encode(work(model_, options_, *crew_));
      } catch (const std::exception& exception) {
        crew_->stop = true;
        return encode(error(exception.what()));
      }
    };
    const Answers answers = run_in_children(share, options_.deadline, [&](bool time_is_up) {
      if (time_is_up) crew_->stop = true;
      if (options_.on_progress) options_.on_progress(progress());
    });

    cut_short_ = answers.cut_short;
    Result total;
    total.verdict = Verdict::passed;
    for (const std::string& message : answers.messages) merge(total, decode(message));
    total.executions = crew_->executions;
    total.abandoned = crew_->abandoned;
    const bool starts_again = crew_->used_symmetry || (!total.failure && crew_->refuted());
    if (total.verdict != Verdict::passed && !(cut_short_ && starts_again)) return total;
    if (cut_short_) {
      total.failure.reset();
      total.verdict = Verdict::incomplete;
      total.reason = interrupted() ? "interrupted" : "the time limit (--timeout) was reached";
      total.reason_frames.clear();
    } else if (std::ssize(answers.messages) != crew_->started || crew_->stop) {
      merge(total, error("a search process died; the model may have overwritten memory that is not its own"));
    }
    return total;
  }

  Progress progress() const {
    double left = 0;
    for (const std::atomic<float>& share : crew_->share_left) left += share;
    Progress progress{crew_->executions, seconds(), std::nullopt};
    if (options_.engine == EngineKind::exhaustive && left < 1) progress.fraction_done = 1 - left;
    if (options_.engine == EngineKind::relacy && options_.relacy.search == engine::RelacySearch::random) {
      progress.fraction_done =
          static_cast<double>(crew_->executions + crew_->abandoned) / static_cast<double>(options_.relacy.iterations);
    }
    return progress;
  }

  const std::filesystem::path& model_;
  SearchOptions options_;
  bool symmetry_ = options_.engine == EngineKind::exhaustive && options_.replay.empty() && !options_.outputs;
  Waits::Plan waits_{options_.engine == EngineKind::exhaustive ? Sleep::rests : Sleep::real};
  bool cut_short_ = false;
  std::unique_ptr<Crew, Unmap> crew_;
  SteadyClock::time_point start_ = SteadyClock::now();
};

}  // namespace

Result search(const std::filesystem::path& model, const SearchOptions& options) { return Search(model, options).run(); }

std::optional<std::string> with_replays(const std::filesystem::path& model, const SearchOptions& options,
                                        const std::function<std::string(const Replay&)>& experiment) {
  const auto work = [&] {
    try {
      Checker checker(model, options);
      return experiment([&](const std::string& token, const Orders& orders) {
        checker.replace_orders(orders);
        return checker.replay(token);
      });
    } catch (const std::exception&) {
      _exit(1);
    }
  };
  Answers answers = run_in_children(work, options.deadline, [](bool) {});
  if (answers.messages.empty()) return std::nullopt;
  return std::move(answers.messages.front());
}

Result replay_here(const std::filesystem::path& model, const SearchOptions& options) {
  try {
    // The model's code stays loaded, and so must what it runs on.
    auto& checker = *new Checker(model, options);
    run.trap_at_failure = true;
    Result result = checker.replay(options.replay);
    run.trap_at_failure = false;
    if (!result.failure) return result;
    const auto stuck =
        std::find_if(run.live.rbegin(), run.live.rend(), [](const Thread* thread) { return !thread->finished; });
    if (!run.finding && stuck != run.live.rend()) trap_in(**stuck);
    checker.explain(result);
    return result;
  } catch (const std::runtime_error& exception) {
    return error(exception.what());
  }
}

}  // namespace ordo
