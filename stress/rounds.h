// Runs a scenario for many seeded rounds, and makes every way of failing name its seed.
//
// A seed fixes the scene and every choice of a round, but not the operating system's scheduling.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <string>

namespace ordo::stress {

/// Not thread-safe: give each thread a fork.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  Random fork() { return Random(engine_()); }

  /// Both ends included.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  float real(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 40) / (1 << 24); }
  bool one_in(int chances) { return between(1, chances) == 1; }

  /// Mostly nothing; sometimes a yield or a short sleep.
  void dawdle();

 private:
  std::mt19937_64 engine_;
};

/// From any thread: prints `claim` and the seed, and ends the process, unless the claim holds.
void require(bool holds, const char* claim);

struct Settings {
  /// Reads ORDO_STRESS_SEED, ORDO_STRESS_SECONDS and ORDO_STRESS_HANG_SECONDS.
  /// Throws std::invalid_argument if one is not a whole number.
  static Settings from_environment();

  std::uint64_t first_seed = 1;
  std::size_t least_rounds = 150;
  std::chrono::seconds least_time{0};
  std::chrono::milliseconds hang_limit{60'000};  ///< For one round.
};

/// Returns the number of rounds, all of which passed. A failed requirement, an exception, a crash or a sanitizer's
/// report ends the process; a hang does so after printing each thread's stack.
std::size_t run_rounds(const std::string& test, const Settings& settings, const std::function<void(Random&)>& round);

}  // namespace ordo::stress
