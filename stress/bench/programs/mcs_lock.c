// N threads take an MCS queue lock once: pointers, exchange, CAS and two kinds of spin loop.
#include "run_threads.h"
struct node {
  _Atomic(struct node*) next;
  atomic_int granted;
} nodes[N];
_Atomic(struct node*) tail;
int guarded;
void* body(void* index) {
  struct node* me = &nodes[(intptr_t)index];
  struct node* before = atomic_exchange_explicit(&tail, me, ACQ_REL);
  if (before) {
    atomic_store_explicit(&before->next, me, REL);
    while (!atomic_load_explicit(&me->granted, ACQ)) {
    }
  }
  guarded++;
  struct node* after = atomic_load_explicit(&me->next, ACQ);
  if (!after) {
    struct node* expected = me;
    if (atomic_compare_exchange_strong_explicit(&tail, &expected, NULL, REL, RLX)) return NULL;
    while (!(after = atomic_load_explicit(&me->next, ACQ))) {
    }
  }
  atomic_store_explicit(&after->granted, 1, REL);
  return NULL;
}
int main(void) {
  run_threads(N, body);
  assert(guarded == N);
}
