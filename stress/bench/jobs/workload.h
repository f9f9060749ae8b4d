// The jobs that every scheduler is timed on, and the interface that each is timed through.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace bench {

struct Job {
  void (*function)(std::uint32_t id, std::uint32_t cycles);
  std::uint32_t id;
  std::uint32_t cycles;

  void operator()() const { function(id, cycles); }
};

// Phases run one after another: none may start until the one before it is done.
using Phases = std::span<const std::vector<Job>>;

// `count` jobs of four functions in rotation, each lasting cycles(its index).
std::vector<Job> make_jobs(std::uint32_t count, const std::function<std::uint32_t(std::uint32_t)>& cycles);

// The sum of the ids of all jobs that have run, on any thread. Call it only while none is running.
std::uint64_t ids_run();

enum class Role { serial, ordo, ordo_submit, ordo_loop, ordo_pool, per_job, loop, mutex_pool };

struct Contender {
  std::string name;
  Role role;
  // Adds each job, one by one, and returns when all have run.
  std::function<void(Phases)> run;
};

// Each contender has `threads` threads running jobs, the caller included if it helps.
std::vector<Contender> ordo_contenders(unsigned threads);
std::vector<Contender> peers(unsigned threads);

// The processor time of the whole process, as a share of one core, while an ordo scheduler has nothing to do.
double idle_load(unsigned threads);

}  // namespace bench
