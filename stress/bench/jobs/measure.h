// Medians, and the list of targets that decides the exit code.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

inline double nanoseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// One time for each round. The contenders take turns within a round, so drift in the machine's speed cancels out.
using Times = std::vector<double>;

inline double speed_ratio(const Times& ours, const Times& theirs) {
  std::vector<double> ratios;
  for (std::size_t round = 0; round < ours.size(); ++round) ratios.push_back(theirs[round] / ours[round]);
  return median(ratios);
}

class Targets {
 public:
  // A `least` of zero sets no target.
  void ratio(const std::string& what, double value, double least) {
    std::printf("  %-52s %7.2fx", what.c_str(), value);
    if (least > 0) std::printf("  target %.2fx", least);
    verdict(least > 0, value >= least);
  }

  void load(const std::string& what, double value, double most) {
    std::printf("  %-52s %7.2f%%  target %.2f%%", what.c_str(), 100 * value, 100 * most);
    verdict(true, value <= most);
  }

  int misses() const { return misses_; }

 private:
  void verdict(bool has_target, bool met) {
    std::puts(!has_target ? "" : met ? "  ok" : "  MISS");
    misses_ += !met;
  }

  int misses_ = 0;
};

void measure_hand_off(Targets& targets);

}  // namespace bench
