// N threads each push a heap node and pop one: CAS retry loops and allocation.
#include "run_threads.h"
struct node {
  _Atomic(struct node*) next;
  int value;
};
_Atomic(struct node*) top;
struct node* popped[N];
void* body(void* index) {
  struct node* fresh = malloc(sizeof *fresh);
  fresh->value = (int)(intptr_t)index + 1;
  for (;;) {
    struct node* old = atomic_load_explicit(&top, RLX);
    atomic_store_explicit(&fresh->next, old, RLX);
    if (atomic_compare_exchange_strong_explicit(&top, &old, fresh, REL, RLX)) break;
  }
  for (;;) {
    struct node* old = atomic_load_explicit(&top, ACQ);
    struct node* next = atomic_load_explicit(&old->next, RLX);
    struct node* expected = old;
    if (atomic_compare_exchange_strong_explicit(&top, &expected, next, RLX, RLX)) {
      assert(old->value > 0);
      popped[(intptr_t)index] = old;
      return NULL;
    }
  }
}
int main(void) {
  run_threads(N, body);
  int sum = 0;
  for (int i = 0; i < N; i++) {
    sum += popped[i]->value;
    free(popped[i]);
  }
  assert(sum == N * (N + 1) / 2);
}
