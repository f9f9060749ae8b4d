// N threads race to lock a weak pointer while its owner lets go.
#include <cassert>
#include <memory>
#include <thread>
#include <vector>

int main() {
  auto owner = std::make_shared<std::vector<int>>(N, 7);
  const std::weak_ptr weak = owner;
  std::vector<std::thread> threads;
  for (int i = 0; i < N; ++i) {
    threads.emplace_back([&weak, i] {
      if (const auto locked = weak.lock()) assert(locked->at(i) == 7);
    });
  }
  owner.reset();
  for (std::thread& thread : threads) thread.join();
  assert(weak.expired());
}
