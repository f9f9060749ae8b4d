// The reader never sees a torn or an older frame, and the last one arrives, while every slot is reused.
#include <ordo/triple_buffer.h>

#include "frames.h"

int main() {
  ordo::TripleBuffer<models::Frame> buffer;
  models::pass_frames([&](models::Frame frame) { buffer.writer().write(frame); },
                      [&] { return buffer.reader().read(); });
}
