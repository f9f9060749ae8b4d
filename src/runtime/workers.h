// The processes of one pass over a model's executions. The first forks another whenever a core is free, and the two
// share out what is left; each sends its own result back.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>

#include "engine/exhaustive/exhaustive.h"
#include "runtime/gaps.h"
#include "runtime/rests.h"
#include "runtime/search.h"

namespace ordo::runtime {

// In memory that the workers share with the process that waits for them.
struct Crew {
  static constexpr int max_workers = 256;

  Crew(engine::Allowance allowance, const Waits::Plan& plan) : pass(allowance), waits(plan) {}

  // Whether what has been seen so far makes this pass worthless.
  bool refuted() const { return waits.refuted(pass.tried_lock()) || gaps.refuted(); }

  engine::Pass pass;
  Waits waits;
  pid_t supervisor = 0;
  // If not 0, the pass proves nothing: each thread stops after this many steps, and the pass after a while.
  int steps_of_thread = 0;
  bool symmetry = false;
  std::atomic<bool> used_symmetry = false;
  std::atomic<bool> hit_step_limit = false;
  std::atomic<bool> stop = false;
  std::atomic<int> started = 1;
  std::atomic<std::uint64_t> executions = 0;
  std::atomic<std::uint64_t> abandoned = 0;
  std::array<std::atomic<bool>, max_workers> busy{};
  std::array<std::atomic<float>, max_workers> share_left{};
  Gaps gaps;
};

// Returns once in each worker. A clean share is `passed`, and its `reason_frames` name a loop that it cut short.
Result work(const std::filesystem::path& model, const SearchOptions& options, Crew& crew);

}  // namespace ordo::runtime
