// The claim that every triple buffer is held to: the reader never sees a torn or an older frame, and gets the last.
#pragma once

#include <cassert>
#include <thread>

namespace models {

struct Frame {
  int left = 0, right = 0;
};

// Four frames make the writer refill a slot that the reader has used and handed back.
void pass_frames(auto write, auto read, int last = 4) {
  std::thread writer([&] {
    for (int number = 1; number <= last; ++number) write(Frame{number, number});
  });
  for (int round = 0, seen = 0; round < 3; ++round) {
    const Frame frame = read();
    assert(frame.left == frame.right && frame.left >= seen);
    seen = frame.left;
  }
  writer.join();
  const Frame frame = read();
  assert(frame.left == last);
}

template <class Buffer>
void pass_frames() {
  Buffer buffer;
  pass_frames([&](Frame frame) { buffer.write(frame); }, [&] { return buffer.read(); });
}

}  // namespace models
