// A model of ordinary size and shape: a single-producer ring hands strings to a consumer, in order.
#include <array>
#include <atomic>
#include <cassert>
#include <cstddef>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

template <typename T, std::size_t Capacity>
class Ring {
 public:
  bool push(T value) {
    const std::size_t tail = tail_.load(std::memory_order_relaxed);
    if (tail - head_.load(std::memory_order_acquire) == Capacity) return false;
    slots_[tail % Capacity] = std::move(value);
    tail_.store(tail + 1, std::memory_order_release);
    return true;
  }

  std::optional<T> pop() {
    const std::size_t head = head_.load(std::memory_order_relaxed);
    if (head == tail_.load(std::memory_order_acquire)) return std::nullopt;
    std::optional<T> value = std::move(slots_[head % Capacity]);
    head_.store(head + 1, std::memory_order_release);
    return value;
  }

 private:
  std::array<T, Capacity> slots_;
  std::atomic<std::size_t> head_{0};
  std::atomic<std::size_t> tail_{0};
};

int main() {
  Ring<std::string, 2> ring;
  std::vector<std::string> sent;
  std::vector<std::string> received;
  std::thread producer([&] {
    for (const char* word : {"one", "two", "three"}) {
      if (ring.push(word)) sent.emplace_back(word);
    }
  });
  if (auto word = ring.pop()) received.push_back(*word);
  producer.join();
  while (auto word = ring.pop()) received.push_back(*word);
  assert(received == sent);
}
