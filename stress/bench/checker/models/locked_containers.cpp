// N threads add to a map, a hash table and a list under one mutex.
#include <cassert>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

int main() {
  std::mutex mutex;
  std::map<std::string, int> by_name;
  std::unordered_map<int, std::string> by_number;
  std::list<int> arrivals;
  std::vector<std::thread> threads;
  for (int i = 0; i < N; ++i) {
    threads.emplace_back([&, i] {
      const std::string name = "a name too long for the string itself " + std::to_string(i);
      const std::scoped_lock lock(mutex);
      by_name[name] = i;
      by_number[i] = name;
      arrivals.push_back(i);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const int i : arrivals) assert(by_name.at(by_number.at(i)) == i);
}
