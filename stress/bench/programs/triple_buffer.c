// N frames through a triple buffer while a reader polls N times: long executions, plain data.
#include "run_threads.h"
enum { fresh = 4 };
struct frame {
  int part[4];
} frames[3];
atomic_int spare = 1;
void* body(void* index) {
  int mine = index ? 2 : 0, last = 0;
  for (int i = 1; i <= N; i++) {
    if (!index) {
      for (int k = 0; k < 4; k++) frames[mine].part[k] = i;
      mine = atomic_exchange_explicit(&spare, mine | fresh, ACQ_REL) & 3;
      continue;
    }
    if (atomic_load_explicit(&spare, RLX) & fresh) mine = atomic_exchange_explicit(&spare, mine, ACQ_REL) & 3;
    assert(frames[mine].part[0] == frames[mine].part[3] && frames[mine].part[0] >= last);
    last = frames[mine].part[0];
  }
  return NULL;
}
int main(void) { run_threads(2, body); }
