// Half the rounds sleep for random times, which reorders long stretches. The others keep threads close together:
// one waits only until the rest have done a few operations. Both kinds bypass ThreadSanitizer, and order nothing.
#include "runtime/stress/linked/delays.h"

#include <sys/syscall.h>

#include <algorithm>
#include <ctime>

#include "engine/mix.h"
#include "runtime/stress/linked/round.h"

namespace ordo::stress {
namespace {

constexpr unsigned places = 256;
constexpr unsigned fresh_visits = 8;    // A place's odds grow by their first value with each such number of visits.
constexpr unsigned most_visits = 8192;  // And no further, so that a long run is still disturbed at its end.
constexpr unsigned fresh_threads = 16;
constexpr unsigned nap_microseconds = 64;

struct Temperament {
  unsigned odds;  // Against a delay.
  unsigned longest_microseconds;
  std::uint16_t visits[places];
};
constinit thread_local Temperament temperament{};

void sleep_for(unsigned microseconds) {
  const timespec time{.tv_sec = 0, .tv_nsec = 1000L * microseconds};
  raw_call(SYS_nanosleep, reinterpret_cast<long>(&time));
}

void sleep_below(unsigned microseconds) { sleep_for(1 + random_below(microseconds)); }

bool keeps_close() { return engine::mix(round.seed, 1) % 2 == 0; }

std::uint64_t operations() {
  std::uint64_t sum = 0;
  for (unsigned i = 0; i < round.board->records_in_use(); ++i) sum += round.board->record[i].operations;
  return sum;
}

void let_others_do(unsigned count, unsigned most_naps) {
  const std::uint64_t goal = operations() + count;
  const unsigned nap = nap_microseconds / 4 +
                       random_below(nap_microseconds / 2);  // One draw, however many naps: the seed fixes the next.
  for (unsigned naps = 0; naps < most_naps && operations() < goal; ++naps) sleep_for(nap);
}

// A program that keeps starting threads would otherwise be slowed for each of them.
unsigned crowding() { return 1 + self.number / fresh_threads; }

}  // namespace

void choose_delays() {
  temperament.odds = (keeps_close() ? 2U : 2U << random_below(4)) * crowding();
  temperament.longest_microseconds = 128U << random_below(4);
}

void delay_start() {
  if (!one_in(crowding())) return;
  keeps_close() ? let_others_do(random_below(4), 32) : sleep_below(256U << random_below(4));
}

void perturb(const void* place) {
  count(&ThreadRecord::operations);
  if (self.record == nullptr || round.board->threads.load(std::memory_order_relaxed) == 1) return;
  std::uint16_t& visits = temperament.visits[engine::mix(reinterpret_cast<std::uintptr_t>(place), 0) % places];
  visits = std::min(visits + 1U, most_visits);
  if (!one_in(temperament.odds * (1 + visits / fresh_visits))) return;
  keeps_close() ? let_others_do(1 + random_below(2), 12) : sleep_below(temperament.longest_microseconds);
}

}  // namespace ordo::stress
