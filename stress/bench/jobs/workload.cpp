// Jobs of a known length that leave proof of having run, without sharing any memory between threads.
#include "workload.h"

#include <deque>
#include <mutex>

namespace bench {
namespace {

struct alignas(128) Tally {
  std::uint64_t ids = 0;
};

std::mutex tallies_mutex;
std::deque<Tally> tallies;
thread_local Tally* own_tally = nullptr;

[[gnu::noinline]] void enrol() {
  const std::lock_guard lock(tallies_mutex);
  own_tally = &tallies.emplace_back();
}

// A chain of dependent multiplications and additions: four cycles a link on current x86-64 processors.
template <std::uint64_t Addend>
void work(std::uint32_t id, std::uint32_t cycles) {
  std::uint64_t value = id;
  for (std::uint32_t link = 0; link < cycles / 4; ++link) {
    value = value * 0x5851F42D4C957F2D + Addend;
    __asm__ __volatile__("" : "+r"(value));
  }
  if (!own_tally) enrol();
  own_tally->ids += id;
}

}  // namespace

std::vector<Job> make_jobs(std::uint32_t count, const std::function<std::uint32_t(std::uint32_t)>& cycles) {
  constexpr decltype(Job::function) functions[] = {work<3>, work<5>, work<7>, work<9>};
  std::vector<Job> jobs;
  for (std::uint32_t index = 0; index < count; ++index)
    jobs.push_back({functions[index % 4], index + 1, cycles(index)});
  return jobs;
}

std::uint64_t ids_run() {
  const std::lock_guard lock(tallies_mutex);
  std::uint64_t sum = 0;
  for (const Tally& tally : tallies) sum += tally.ids;
  return sum;
}

}  // namespace bench
