// fails: livelock
// "Increment; unless that made it 1, decrement and retry." A loser raises the counter too, so while one loser has yet
// to take its increment back the other is turned away, and they can take turns at that for ever with the lock free.
#include <atomic>
#include <thread>

int main() {
  std::atomic<int> contenders{0};
  int next_job = 0;
  const auto claim_jobs = [&](int count) {
    while (count > 0) {
      if (++contenders == 1) ++next_job, --count;
      --contenders;
    }
  };
  // The winner has to come back for more: it becomes the second loser.
  const std::jthread worker(claim_jobs, 1);
  claim_jobs(2);
}
