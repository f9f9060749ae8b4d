// N threads take a ticket lock once: read-only spin loops.
#include "run_threads.h"
atomic_int next_ticket, serving;
int guarded;
void* body(void* index) {
  int ticket = atomic_fetch_add_explicit(&next_ticket, 1, RLX);
  while (atomic_load_explicit(&serving, ACQ) != ticket) {
  }
  guarded += (int)(intptr_t)index + 1;
  atomic_store_explicit(&serving, ticket + 1, REL);
  return NULL;
}
int main(void) {
  run_threads(N, body);
  assert(guarded == N * (N + 1) / 2);
}
