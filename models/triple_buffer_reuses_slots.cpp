// The reader never sees a torn or an older frame, and the last one arrives, while every place for a value is reused.
#include <ordo/triple_buffer.h>

#include "choose.h"
#include "frames.h"

// Every `InPlace`th frame is filled in place, which leaves the slot before it part empty.
template <unsigned Appends, int InPlace = 0>
void fill_four_slots() {
  ordo::TripleBuffer<models::Frame, Appends> buffer;
  const auto write = [&writer = buffer.writer()](models::Frame frame) {
    if (InPlace == 0 || frame.left % InPlace != 0) return writer.write(frame);
    writer.value() = frame;
    writer.publish();
  };
  models::pass_frames(write, [&] { return buffer.reader().read(); }, 4 * (Appends + 1));
}

int main() {
  models::choose(fill_four_slots<0>, fill_four_slots<1>, fill_four_slots<2>, fill_four_slots<2, 2>,
                 fill_four_slots<2, 4>, fill_four_slots<ordo::default_appends<models::Frame>>);
}
