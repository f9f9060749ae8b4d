// C11 atomics, C11 threads, pthreads and futexes.
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "scenario.h"

static bool with_bug;
static int data;
static atomic_int flag;

static void twice(void* (*body)(void*), bool bug) {
  with_bug = bug;
  pthread_t threads[2];
  for (long i = 0; i < 2; ++i) pthread_create(&threads[i], NULL, body, (void*)i);
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
}

static void* pass_by_fences(void* index) {
  if (index == NULL) {
    data = 1;
    atomic_thread_fence(with_bug ? memory_order_relaxed : memory_order_release);
    atomic_store_explicit(&flag, 1, memory_order_relaxed);
  } else if (atomic_load_explicit(&flag, memory_order_relaxed)) {
    atomic_thread_fence(memory_order_acquire);
    assert(data == 1);
  }
  return NULL;
}
SCENARIO(fences_order_plain_data, verified, data_race) { twice(pass_by_fences, bug); }

static void* add_by_operators(void* index) {
  static _Atomic float weight;
  weight += 1;
  with_bug ? flag = flag + 1 : flag++;
  __sync_fetch_and_add(&data, 1);
  return index;
}
SCENARIO(operators_are_atomic, verified, assertion) {
  twice(add_by_operators, bug);
  assert(flag == 2 && data == 2);
}

static void* use_futex_lock(void* index) {
  int idle = 0;
  if (!atomic_compare_exchange_strong(&flag, &idle, 1)) {
    while (atomic_exchange(&flag, with_bug ? 1 : 2) != 0)
      syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, with_bug ? 1 : 2, NULL);
  }
  ++data;
  if (atomic_exchange(&flag, 0) == 2) syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, 1);
  return index;
}
SCENARIO(futex_lock_loses_a_wake_up, verified, deadlock) { twice(use_futex_lock, bug); }

static pthread_barrier_t barrier;
static void* meet(void* index) {
  if (index == NULL) data = 1;
  if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) assert(data == 1);
  if (!with_bug) pthread_barrier_wait(&barrier);
  if (index == NULL) data = 2;
  return NULL;
}
SCENARIO(barrier_is_reused, verified, data_race) {
  pthread_barrier_init(&barrier, NULL, 2);
  twice(meet, bug);
  pthread_barrier_destroy(&barrier);
}

static pthread_key_t key;
static void make_key(void) { pthread_key_create(&key, with_bug ? NULL : free); }
static void* keep_own_block(void* index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  assert(pthread_getspecific(key) == NULL);
  pthread_setspecific(key, malloc(4));
  pthread_exit(index);
}
SCENARIO(key_destructors_run, verified, leak) { twice(keep_own_block, bug); }

static mtx_t mutex;
static cnd_t changed;
static int set_data(void* unused) {
  mtx_lock(&mutex);
  data = 1;
  mtx_unlock(&mutex);
  if (!with_bug) cnd_signal(&changed);
  return unused == NULL ? 7 : 0;
}
SCENARIO(c11_threads, verified, deadlock) {
  with_bug = bug;
  thrd_t thread;
  int result = 0;
  mtx_init(&mutex, mtx_plain);
  cnd_init(&changed);
  thrd_create(&thread, set_data, NULL);
  mtx_lock(&mutex);
  while (data == 0) cnd_wait(&changed, &mutex);
  mtx_unlock(&mutex);
  thrd_join(thread, &result);
  assert(result == 7);
}

SCENARIO(unlocks_what_it_does_not_hold, crash, none) {
  static pthread_mutex_t unheld = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_unlock(&unheld);
}

static void* add_under_mutex(void* index) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  data += (int)(long)index;
  pthread_mutex_unlock(&lock);
  return NULL;
}
SCENARIO(many_orders_of_a_mutex, verified, none) {
  pthread_t threads[8];
  for (long i = 0; i < 8; ++i) pthread_create(&threads[i], NULL, add_under_mutex, (void*)i);
  for (int i = 0; i < 8; ++i) pthread_join(threads[i], NULL);
  assert(data == 28);
}

static void* print_index(void* index) {
  printf("%ld", (long)index);
  putchar(';');
  return NULL;
}
SCENARIO(prints_from_two_threads, verified, none) { twice(print_index, bug); }

// With relaxed orders RC11 still holds, but C++ and Arm let the load see the second letter.
static void* use_mailbox(void* index) {
  static atomic_int letter;
  if (index == NULL) {
    assert(atomic_load_explicit(&letter, memory_order_relaxed) == 0);
    atomic_store_explicit(&flag, 1, with_bug ? memory_order_relaxed : memory_order_release);
  } else if (atomic_load_explicit(&flag, memory_order_acquire)) {
    atomic_store_explicit(&letter, 1, memory_order_relaxed);
  }
  return NULL;
}
SCENARIO(reuses_a_mailbox, verified, verified) { twice(use_mailbox, bug); }
