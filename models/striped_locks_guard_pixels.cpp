// Three threads depth-test the same two pixels, which share a stripe or do not. The nearest fragment wins both.
#include <cassert>
#include <mutex>
#include <thread>

#include <ordo/model.h>
#include <ordo/striped_locks.h>

int main() {
  const bool shared = ordo_choose(2) == 1;
  ordo::StripedLocks locks(shared ? 1 : 2);
  assert((&locks.lock_for(0, 0) == &locks.lock_for(1, 0)) == shared);
  struct {
    int depth = 9, colour = 0;
  } pixels[2];
  const auto draw = [&](unsigned x, int depth) {
    const std::lock_guard guard(locks.lock_for(x, 0));
    if (depth < pixels[x].depth) pixels[x] = {depth, 10 * depth};
  };
  std::thread first(draw, 0, 1), second(draw, 1, 3);
  draw(0, 2);
  draw(1, 2);
  first.join();
  second.join();
  assert(pixels[0].colour == 10 && pixels[1].colour == 20);
}
