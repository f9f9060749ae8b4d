// Three threads claim jobs in two steps behind the fetch lock. Each job is claimed once, and nobody spins for ever.
#include <cassert>
#include <mutex>
#include <thread>

#include <ordo/fetch_lock.h>

int main() {
  ordo::FetchLock lock;
  int next = 0, claims[4] = {};
  const auto claim = [&] {
    const std::lock_guard guard(lock);
    ++claims[next++];
  };
  std::thread first(claim), second([&] {
    claim();
    claim();
  });
  const bool won = lock.try_lock();
  if (won) {
    ++claims[next++];
    lock.unlock();
  }
  first.join();
  second.join();
  assert(claims[0] == 1 && claims[1] == 1 && claims[2] == 1 && claims[3] == won);
}
