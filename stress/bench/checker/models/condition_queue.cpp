// Two producers each pass N numbers to a consumer through a bounded queue with two condition variables.
#include <cassert>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

int main() {
  std::mutex mutex;
  std::condition_variable has_room;
  std::condition_variable has_item;
  std::deque<int> queue;
  const auto produce = [&](int value) {
    for (int i = 0; i < N; ++i) {
      std::unique_lock lock(mutex);
      has_room.wait(lock, [&] { return queue.size() < 2; });
      queue.push_back(value);
      has_item.notify_one();
    }
  };
  std::jthread first(produce, 1);
  std::jthread second(produce, 2);
  int sum = 0;
  for (int i = 0; i < 2 * N; ++i) {
    std::unique_lock lock(mutex);
    has_item.wait(lock, [&] { return !queue.empty(); });
    sum += queue.front();
    queue.pop_front();
    has_room.notify_one();
  }
  assert(sum == 3 * N);
}
