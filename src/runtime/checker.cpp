#include "runtime/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/explain.h"
#include "runtime/memory.h"

namespace ordo::runtime {

using engine::Ending;

namespace {

// By `Sleep`. An engine's own tokens begin with none of these.
constexpr std::array<std::string_view, 3> token_prefixes{"r-", "", "u-"};

Sleep take_prefix(std::string_view& token) {
  for (const Sleep sleep : {Sleep::rests, Sleep::unabridged}) {
    const std::string_view prefix = token_prefixes[static_cast<int>(sleep)];
    if (token.starts_with(prefix)) return token.remove_prefix(prefix.size()), sleep;
  }
  return Sleep::real;
}

Result verdict(Verdict verdict, std::string reason = {}, const std::vector<const abi::Site*>& where = {}) {
  Result result;
  result.verdict = verdict;
  result.reason = std::move(reason);
  result.reason_frames = frames_of(where);
  return result;
}

Result failure(FailureKind kind, const engine::Engine& engine) {
  Result result = verdict(Verdict::failed);
  result.failure.emplace();
  result.failure->kind = kind;
  result.failure->token = token_of(engine);
  return result;
}

}  // namespace

std::string token_of(const engine::Engine& engine) {
  const Sleep sleep = run.used_conditions ? run.waits->sleep() : Sleep::real;
  return std::string(token_prefixes[static_cast<int>(sleep)]) + engine.token();
}

LoadBufferingPair describe(const engine::LoadBuffering& pair, std::string token) {
  return {position_of(*site_of(pair.read)), position_of(*site_of(pair.write)), std::move(token)};
}

Checker::Checker(const std::filesystem::path& model, const SearchOptions& options)
    : options_(options), image_(model), sites_(image_) {
  install(image_, shadow_, sites_);
  run.options = &options_;
  sites_.replace_orders(options.orders);
}

std::optional<Result> Checker::check(engine::Engine& engine) {
  execute(engine);
  if (!run.finding && engine.ending() == Ending::complete && !options_.allow_leaks) find_leaks();
  if (run.finding) {
    if (run.finding->verdict == Verdict::failed) return failure(run.finding->kind, engine);
    Result result = verdict(run.finding->verdict, run.finding->message, run.finding->frames);
    result.needs_dependencies = run.finding->needs_dependencies;
    return result;
  }
  const bool stuck = engine.ending() == Ending::deadlock || engine.ending() == Ending::livelock;
  if (stuck && std::ranges::any_of(run.live, &Thread::rests_on)) return run.waits->note_doubt(), std::nullopt;
  switch (engine.ending()) {
    case Ending::complete:
    case Ending::abandoned:
    case Ending::impossible:
      return std::nullopt;
    case Ending::deadlock:
      return failure(FailureKind::deadlock, engine);
    case Ending::livelock:
      return failure(FailureKind::livelock, engine);
    default:
      return cut_short(engine.ending());
  }
}

Result Checker::cut_short(Ending ending) const {
  const std::vector<const abi::Site*> here = user_frames(run.current->frame);
  if (ending == Ending::too_many_threads) {
    return verdict(Verdict::error, fmt::format("too many threads: the limit is {}, main included", engine::max_threads),
                   here);
  }
  if (ending == Ending::diverged) {
    return verdict(Verdict::error,
                   "the program does not do the same when it is run again; does it read uninitialized memory?", here);
  }
  const Thread* busiest =
      std::ranges::max(run.live, {}, [](const Thread* thread) { return thread->loops.operations(); });
  const abi::Site* loop = busiest->loops.busiest_site();
  return verdict(Verdict::incomplete,
                 fmt::format("an execution goes on for more than {} steps (--max-steps){}", options_.max_steps,
                             loop ? "; this loop can go round without end, or for longer than that" : ""),
                 loop ? user_frames(nullptr, loop) : user_frames(busiest->frame));
}

Result Checker::replay(const std::string& token, Recorder* recorder) {
  std::string_view moves_text = token;
  Waits::Plan plan{.sleep = options_.engine == EngineKind::relacy ? Sleep::real : take_prefix(moves_text)};
  plan.known.fill(~std::uint64_t{0});
  run.waits = &replay_waits_.emplace(plan);
  engine::Pass pass(engine::take_allowance(moves_text));
  std::unique_ptr<engine::Engine> engine;
  const engine::Exhaustive* exhaustive = nullptr;
  if (options_.engine == EngineKind::relacy) {
    engine = engine::make_relacy(options_.relacy, options_.max_steps, token);
  } else if (auto moves = engine::parse_token(moves_text)) {
    engine = std::make_unique<engine::Exhaustive>(
        engine::ExhaustiveOptions{.max_steps = options_.max_steps, .replay = std::move(moves)}, pass);
    exhaustive = static_cast<const engine::Exhaustive*>(engine.get());
  } else {
    return verdict(Verdict::error, "the replay token is damaged");
  }

  // The engine starts again when it takes back a round of a loop, and the recording with it.
  const std::optional<Recorder> blank = recorder ? std::optional(*recorder) : std::nullopt;
  std::optional<Result> result;
  run.recorder = recorder;
  while (!result && engine->begin()) {
    if (recorder != nullptr) *recorder = *blank;
    result = check(*engine);
  }
  run.recorder = nullptr;
  if (!result && engine->ending() == Ending::impossible) {
    return verdict(Verdict::error, "the replay token names no execution of this program");
  }
  if (!result) result = verdict(Verdict::passed);
  result->executions = 1;
  if (exhaustive == nullptr) return *result;
  for (const engine::LoadBuffering& pair : exhaustive->load_buffering())
    result->load_buffering.push_back(describe(pair, token));
  return *result;
}

void Checker::explain(Result& result) {
  const FailureKind kind = result.failure->kind;
  const std::string token = result.failure->token;
  Recorder recorder(image_, run.finding ? run.finding->address : 0);
  const Result again = replay(token, &recorder);
  if (!again.failure || again.failure->kind != kind) {
    result.failure->message = "the program fails, but not in the same way when the execution is replayed";
    return;
  }
  const bool consumed = std::ranges::any_of(run.live, [](const Thread* thread) { return !thread->consumed.empty(); });
  result.failure = runtime::explain(recorder, kind);
  result.failure->token = token;
  if (!consumed) return;

  options_.consume_as_acquire = true;
  if (replay(token).verdict != Verdict::failed) {
    const auto at_fault =
        std::find_if(result.failure->trace.rbegin(), result.failure->trace.rend(), std::mem_fn(&TraceEvent::culprit));
    const std::string access = at_fault == result.failure->trace.rend() || at_fault->frames.empty()
                                   ? "an access after it"
                                   : fmt::format("the {} of `{}` on line {}", at_fault->action, at_fault->variable,
                                                 at_fault->frames[0].position.line);
    result.failure->notes.push_back(fmt::format(
        "this fails only under the C++11 to C++23 rule for consume: {} carries no dependency from the consume read "
        "(compilers and C++26 treat consume as acquire: --consume acquire)",
        access));
  }
  options_.consume_as_acquire = false;
}

void Checker::add_coverage(Result& result) {
  sites_.report(result);
  result.fixed_inputs.assign(run.fixed_inputs.begin(), run.fixed_inputs.end());
}

}  // namespace ordo::runtime
