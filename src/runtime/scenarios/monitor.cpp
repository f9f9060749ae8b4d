// Runs the program of monitor.h whose seed is the argument, and prints a hash of the values that the counters took.
#include "monitor.h"

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace {

using namespace monitor;

std::mutex mutex;
std::condition_variable conditions[2];
int counters[2];
unsigned history;

void notify(const Section& section) {
  if (section.notify == Notify::one) conditions[section.notifies].notify_one();
  if (section.notify == Notify::all) conditions[section.notifies].notify_all();
}

void perform(const Section& section) {
  std::condition_variable* const condition = &conditions[section.waits_on];
  const int* const awaited = &counters[section.awaited];
  const int least = section.least;
  const Wait wait = section.wait;

  std::unique_lock lock(mutex);
  if (wait == Wait::predicate) {
    while (*awaited < least) condition->wait(lock);
  }
  if (wait == Wait::once && *awaited < least) condition->wait(lock);
  if (wait == Wait::timed) condition->wait_for(lock, std::chrono::seconds(1), [=] { return *awaited >= least; });
  if (const timespec deadline{2'000'000'000, 0}; wait == Wait::posix) {
    while (*awaited < least &&
           pthread_cond_timedwait(condition->native_handle(), mutex.native_handle(), &deadline) == 0) {
    }
  }
  for (; wait == Wait::outer_loop && *awaited < least; lock.lock()) {
    condition->wait(lock);
    lock.unlock();
  }
  history = history * 31 + (counters[section.changed] += section.change);
  if (!section.notifies_unlocked) notify(section);
  if (wait == Wait::late) condition->wait(lock, [=] { return *awaited >= least; });
  lock.unlock();
  if (section.notifies_unlocked) notify(section);
}

void run(const Thread* thread) {
  for (int i = 0; i < thread->count; ++i) perform(thread->sections[i]);
}

}  // namespace

int main(int, char** arguments) {
  const Program program = make_program(std::atoi(arguments[1]));
  std::thread second(run, &program.threads[1]), third(run, &program.threads[program.twins ? 1 : 2]);
  run(program.threads.data());
  second.join();
  third.join();
  std::printf("%u", history);
}
