// The settings of a job system and of each piece of work given to it.
#pragma once

#include <chrono>
#include <cstddef>
#include <limits>
#include <vector>

namespace ordo {

class JobList;

// Workers take the highest priority that has a job ready; the list submitted first wins a tie.
enum class Priority { low, medium, high };

inline constexpr unsigned all_threads = std::numeric_limits<unsigned>::max();

struct SubmitOptions {
  Priority priority = Priority::medium;
  // The most threads that may be in the list at once, a helping waiter included. With 0 the caller runs it inline.
  unsigned parallelism = all_threads;
  // Submitted lists that must finish before this one starts.
  std::vector<const JobList*> after{};
};

struct LoopOptions {
  Priority priority = Priority::medium;
  unsigned parallelism = all_threads;
  // The fewest indexes that a thread takes at a time, the end of the range aside.
  std::size_t grain = 1;
};

// These change speed only: every value is correct.
struct Tuning {
  // How often a thread with nothing to do looks for a call before it sleeps.
  unsigned idle_spins = 2048;
  // How often a thread tries a lock before it sleeps on it, and how long a pool's worker lets tasks gather.
  unsigned lock_spins = 16;
  // How many jobs a thread claims at a time; 0 adapts it to the jobs that are left.
  std::size_t batch = 0;
  // A stage is split into one lane for each thread, but into none shorter than this many of the smallest batches.
  std::size_t lane_batches = 4;
  // JobSystem::run leaves the workers asleep for a list that took less than this last time; 0 always wakes them.
  std::chrono::nanoseconds wake_cost = std::chrono::microseconds(30);
  // After this many runs of such a list, JobSystem::run tries whether it is faster without the workers even if they are
  // awake, and keeps to the faster way for fifteen times as many. 0 never tries.
  unsigned trial_runs = 64;
};

}  // namespace ordo
