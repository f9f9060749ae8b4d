// Every open choice of an execution: asked of Relacy's scheduler, or read back from a replay token.
//
// A token is `r` (random) or `t` (tree search), the width, and then numbers after dots: the seed of a random
// execution, or a tree search's answers, where `3-5` stands for five times 3.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/relacy/scheduler.h"

namespace ordo::engine::relacy {

class Decisions {
 public:
  Decisions(const RelacyOptions& options, const std::string& replay);

  // Prepares the next execution; false once the search is over.
  bool begin();
  // Starts the search again with room for `max_threads`. A replay cannot, and becomes impossible.
  void widen();
  // Answers at random for the rest of this execution, so that a tree search does not branch on an idle loop.
  void stop_branching() { branching_ = random(); }
  // Notes what the program did, to tell whether it does the same when a tree search comes this way again.
  void observe(std::uint64_t event) { history_ = history_ * 31 + event; }

  void set_runnable(ThreadId thread, bool runnable);
  // Who runs next. `announcer` has just run; it `yields` on starting a round of a loop.
  ThreadId pick(ThreadId announcer, bool yields, bool may_run_ahead);
  unsigned below(unsigned limit);

  Threads runnable() const { return runnable_; }
  bool random() const { return options_.search == RelacySearch::random; }
  int width() const { return width_; }
  // Set once the answers no longer fit the program.
  std::optional<Ending> fault() const { return fault_; }
  std::string token() const;

 private:
  bool parse(const std::string& token);
  bool scripted() const { return replaying_ && !random(); }
  std::optional<unsigned> next_scripted();
  bool on_track(std::uint64_t question);
  ThreadId any_runnable();

  RelacyOptions options_;
  int width_ = narrow;
  bool replaying_;
  bool malformed_ = false;
  std::vector<unsigned> script_;
  std::unique_ptr<Scheduler> scheduler_;
  std::uint64_t started_ = 0;
  std::vector<std::uint64_t> questions_;  // A digest of the history at each question put to a tree search.

  // Of the current execution.
  std::uint32_t seed_ = 0;
  unsigned burst_ = 1;  // The mean number of steps between two chances to preempt a thread.
  Threads runnable_ = 0;
  ThreadId picked_ = 0;
  bool had_choice_ = false;
  bool branching_ = true;
  std::uint64_t history_ = 0;
  std::size_t asked_ = 0;
  std::uint64_t draws_ = 0;
  std::vector<unsigned> answers_;
  std::optional<Ending> fault_;
};

}  // namespace ordo::engine::relacy
