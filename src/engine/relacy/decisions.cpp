// The search loop over Relacy's schedulers, and replay tokens.
#include "engine/relacy/decisions.h"

#include <array>
#include <bit>
#include <charconv>

#include "engine/mix.h"

namespace ordo::engine::relacy {
namespace {

// Relacy picks anew at every step, which almost never lets one thread get far ahead. Executions take turns here.
constexpr std::array<unsigned, 8> bursts{1, 1, 1, 2, 4, 8, 32, 256};
constexpr std::size_t longest_script = 1 << 24;

}  // namespace

Decisions::Decisions(const RelacyOptions& options, const std::string& replay)
    : options_(options), replaying_(!replay.empty()) {
  malformed_ = replaying_ && !parse(replay);
}

bool Decisions::parse(const std::string& token) {
  const char* at = token.data() + 1;
  const char* const end = token.data() + token.size();
  const auto number = [&](unsigned& value) {
    const auto [next, error] = std::from_chars(at, end, value);
    at = next;
    return error == std::errc{};
  };
  const auto skip = [&](char separator) { return at != end && *at == separator && ++at; };

  unsigned width = 0;
  if ((token[0] != 'r' && token[0] != 't') || !number(width) || (width != narrow && width != max_threads)) return false;
  options_.search = token[0] == 'r' ? RelacySearch::random : RelacySearch::full;
  width_ = static_cast<int>(width);
  while (skip('.')) {
    unsigned value = 0;
    unsigned times = 1;
    if (!number(value) || (skip('-') && !number(times)) || script_.size() + times > longest_script) return false;
    script_.insert(script_.end(), times, value);
  }
  return at == end && (!random() || script_.size() == 1);
}

std::string Decisions::token() const {
  std::string text = (random() ? "r" : "t") + std::to_string(width_);
  if (random()) return text + '.' + std::to_string(seed_);
  for (std::size_t first = 0, next = 0; first < answers_.size(); first = next) {
    while (next < answers_.size() && answers_[next] == answers_[first]) ++next;
    text += '.' + std::to_string(answers_[first]);
    if (next - first > 1) text += '-' + std::to_string(next - first);
  }
  return text;
}

bool Decisions::begin() {
  if (!scheduler_) {
    scheduler_ = make_scheduler(options_.search, options_.context_bound, width_);
  } else if (replaying_ || fault_ || !had_choice_ || !scheduler_->advance()) {
    return false;
  }
  if (random() && !replaying_ && started_ >= options_.iterations) return false;

  seed_ = replaying_ && !script_.empty() ? script_[0] : static_cast<std::uint32_t>(mix(options_.seed, started_));
  ++started_;
  scheduler_->begin(seed_);
  burst_ = random() ? bursts[mix(seed_, 0) % bursts.size()] : 1;
  runnable_ = only(0);
  picked_ = 0;
  had_choice_ = false;
  branching_ = true;
  history_ = asked_ = draws_ = 0;
  answers_.clear();
  fault_ = malformed_ ? std::optional(Ending::impossible) : std::nullopt;
  return true;
}

void Decisions::widen() {
  if (replaying_) {
    fault_ = Ending::impossible;
    return;
  }
  width_ = max_threads;
  scheduler_.reset();
  --started_;
}

void Decisions::set_runnable(ThreadId thread, bool runnable) {
  if (runnable == ((runnable_ & only(thread)) != 0)) return;
  runnable_ ^= only(thread);
  runnable ? scheduler_->unblock(thread) : scheduler_->block(thread);
}

ThreadId Decisions::pick(ThreadId announcer, bool yields, bool may_run_ahead) {
  if (!branching_) return any_runnable();
  const bool open = !std::has_single_bit(runnable_);
  had_choice_ |= open;
  if (scripted()) {
    const unsigned thread = open ? next_scripted().value_or(max_threads) : std::countr_zero(runnable_);
    if (thread < max_threads && (runnable_ & only(thread)) != 0) {
      picked_ = thread;
    } else {
      fault_ = Ending::impossible;
    }
  } else if (random()) {
    const bool goes_on =
        burst_ > 1 && may_run_ahead && (runnable_ & only(picked_)) != 0 && mix(seed_, ++draws_) % burst_ != 0;
    if (!goes_on) picked_ = scheduler_->pick(picked_, yields);
    return picked_;
  } else if (on_track(mix(runnable_, yields))) {
    picked_ = scheduler_->pick(yields ? announcer : picked_, yields);
  }
  if (open) answers_.push_back(picked_);
  return picked_;
}

unsigned Decisions::below(unsigned limit) {
  if (limit <= 1) return 0;
  had_choice_ = true;
  if (!branching_) return mix(0, ++draws_) % limit;
  // Relacy's generator gives 16 bits.
  if (random()) return limit <= 1 << 16 ? scheduler_->below(limit) : mix(seed_, ++draws_) % limit;
  unsigned answer = 0;
  if (scripted()) {
    answer = next_scripted().value_or(limit);
    if (answer >= limit) fault_ = Ending::impossible;
  } else if (on_track(limit)) {
    answer = scheduler_->below(limit);
  }
  answers_.push_back(answer);
  return answer % limit;
}

std::optional<unsigned> Decisions::next_scripted() {
  return answers_.size() < script_.size() ? std::optional(script_[answers_.size()]) : std::nullopt;
}

// Relacy trusts its recorded path blindly, so it must not be asked another question than last time.
bool Decisions::on_track(std::uint64_t question) {
  observe(question);
  if (!scheduler_->retracing()) {
    questions_.resize(asked_);
    questions_.push_back(history_);
  } else if (asked_ >= questions_.size() || questions_[asked_] != history_) {
    fault_ = Ending::diverged;
  }
  ++asked_;
  return !fault_;
}

ThreadId Decisions::any_runnable() {
  Threads rest = runnable_;
  for (unsigned skipped = below(std::popcount(rest)); skipped > 0; --skipped) rest &= rest - 1;
  return std::countr_zero(rest);
}

}  // namespace ordo::engine::relacy
