// Runs the program of monitor.h whose seed is the argument, and prints a hash of the values that the counters took.
#include "monitor.h"

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <span>
#include <thread>

namespace {

using namespace monitor;

std::mutex mutex;
std::condition_variable conditions[2];
std::condition_variable_any any_conditions[2];
int counters[2];
unsigned history;
enum class Style : std::uint8_t { plain, any_with_token, any_with_own_lock } style;

struct OwnLock : std::unique_lock<std::mutex> {
  using unique_lock::unique_lock;
};

void notify(const Section& section, auto* all) {
  if (section.notify == Notify::one) all[section.notifies].notify_one();
  if (section.notify == Notify::all) all[section.notifies].notify_all();
}

// `token` is nothing, or one that is never stopped.
template <class Lock, class Condition>
void perform(const Section& section, Condition* all, const auto&... token) {
  Condition* const condition = &all[section.waits_on];
  const int* const awaited = &counters[section.awaited];
  const int least = section.least;
  constexpr bool is_native = std::is_same_v<Condition, std::condition_variable>;
  const Wait wait = section.wait == Wait::posix && !is_native ? Wait::timed : section.wait;
  const auto holds = [=] { return *awaited >= least; };

  Lock lock(mutex);
  if (wait == Wait::predicate) condition->wait(lock, token..., holds);
  if (wait == Wait::once && *awaited < least) condition->wait(lock);
  if (wait == Wait::timed) condition->wait_for(lock, token..., std::chrono::seconds(1), holds);
  if constexpr (const timespec deadline{2'000'000'000, 0}; is_native) {
    while (wait == Wait::posix && *awaited < least &&
           pthread_cond_timedwait(condition->native_handle(), mutex.native_handle(), &deadline) == 0) {
    }
  }
  for (; wait == Wait::outer_loop && *awaited < least; lock.lock()) {
    condition->wait(lock);
    lock.unlock();
  }
  history = history * 31 + (counters[section.changed] += section.change);
  if (!section.notifies_unlocked) notify(section, all);
  if (wait == Wait::late) condition->wait(lock, token..., holds);
  lock.unlock();
  if (section.notifies_unlocked) notify(section, all);
}

void run(const Thread* thread) {
  using Lock = std::unique_lock<std::mutex>;
  for (const Section& section : std::span(thread->sections).first(thread->count)) {
    if (style == Style::plain) perform<Lock>(section, conditions);
    if (style == Style::any_with_token) {
      const std::stop_source source;
      perform<Lock>(section, any_conditions, source.get_token());
    }
    if (style == Style::any_with_own_lock) perform<OwnLock>(section, any_conditions);
  }
}

}  // namespace

int main(int, char** arguments) {
  const int seed = std::atoi(arguments[1]);
  const Program program = make_program(seed);
  style = seed % 5 < 3 ? static_cast<Style>(seed % 5) : Style::plain;
  std::thread second(run, &program.threads[1]), third(run, &program.threads[program.twins ? 1 : 2]);
  run(program.threads.data());
  second.join();
  third.join();
  std::printf("%u", history);
}
