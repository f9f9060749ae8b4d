// The store histories and vector clocks behind stale loads.
#include "runtime/stress/linked/stale_loads.h"

#include <algorithm>

#include "engine/mix.h"
#include "runtime/stress/linked/round.h"

namespace ordo::stress {
namespace {

constexpr unsigned groups = 8;  // Of threads, by number.
constexpr unsigned depth = 4;
constexpr unsigned table_size = 2048;

using Time = std::uint64_t;
constexpr Time never = ~Time{0};

struct Clock {
  Time of[groups];

  void fill(Time time) {
    for (Time& entry : of) entry = time;
  }
  void join(const Clock& other) {
    for (unsigned group = 0; group < groups; ++group) of[group] = std::max(of[group], other.of[group]);
  }
};

struct Store {
  History::Value value;
  Clock first_seen;
  Clock released;
};

struct View {
  Clock seen;
  Clock before_release_fence;
  Clock after_acquire_fence;
};

constinit SpinLock turn;
constinit std::atomic<Time> now{1};
constinit Clock seq_cst_seen{};  // All that precedes a seq_cst store or fence so far.
constinit thread_local View view{};

unsigned own_group() { return self.number % groups; }

bool take_turn() {
  if (!round.stale_loads || self.record == nullptr || self.busy) return false;
  self.busy = true;
  turn.lock();
  view.seen.of[own_group()] = now.load(std::memory_order_relaxed) + 1;
  now.store(view.seen.of[own_group()], std::memory_order_relaxed);
  return true;
}

void end_turn() {
  turn.unlock();
  self.busy = false;
}

// Whether coherence keeps the calling thread from reading anything older than `store`.
bool hides_older(const Store& store, Order order) {
  for (unsigned group = 0; group < groups; ++group) {
    const Time known = std::max(view.seen.of[group], order == Order::seq_cst ? seq_cst_seen.of[group] : 0);
    if (store.first_seen.of[group] <= known) return true;
  }
  return false;
}

}  // namespace

struct History::Atomic {
  const volatile void* address;
  std::size_t size;
  std::uint64_t last;  // The latest store is `stores[last % depth]`; number 0 is the first.
  Store stores[depth];
};

namespace {
constinit History::Atomic table[table_size]{};
}

void see_everything() {
  if (round.stale_loads) view.seen.fill(now.load());
}

void stale_fence(Order order) {
  if (!take_turn()) return;
  if (acquires(order)) view.seen.join(view.after_acquire_fence);
  if (order == Order::seq_cst) {
    view.seen.join(seq_cst_seen);
    seq_cst_seen.join(view.seen);
  }
  if (releases(order)) view.before_release_fence.join(view.seen);
  end_turn();
}

History::History(const volatile void* address, std::size_t size) : address_(address), size_(size) {
  if (take_turn()) atomic_ = &table[engine::mix(reinterpret_cast<std::uintptr_t>(address), 0) % table_size];
}

History::~History() {
  if (atomic_ != nullptr) end_turn();
}

// Starts the history afresh if it is another atomic's, or if memory was written behind its back.
void History::catch_up(Value latest) {
  Atomic& atomic = *atomic_;
  if (atomic.address == address_ && atomic.size == size_ && atomic.stores[atomic.last % depth].value == latest) return;
  const bool never_written = atomic.address == nullptr && latest == 0;
  atomic.address = address_;
  atomic.size = size_;
  atomic.last = 0;
  atomic.stores[0].value = latest;
  atomic.stores[0].first_seen.fill(0);
  atomic.stores[0].released.fill(never_written ? 0 : now.load(std::memory_order_relaxed));
}

History::Value History::load(Value latest, Order order, bool may_be_stale) {
  if (atomic_ == nullptr) return latest;
  catch_up(latest);
  std::uint64_t index = atomic_->last;
  while (may_be_stale && atomic_->last - index + 1 < depth && !hides_older(atomic_->stores[index % depth], order) &&
         one_in(2)) {
    --index;
  }
  Store& store = atomic_->stores[index % depth];
  Time& first_seen = store.first_seen.of[own_group()];
  first_seen = std::min(first_seen, view.seen.of[own_group()]);
  (acquires(order) ? view.seen : view.after_acquire_fence).join(store.released);
  return store.value;
}

void History::store(Value latest, Value value, Order order, bool continues_sequence) {
  if (atomic_ == nullptr) return;
  catch_up(latest);
  const Store& previous = atomic_->stores[atomic_->last % depth];
  Store& store = atomic_->stores[++atomic_->last % depth];
  store.value = value;
  store.first_seen.fill(never);
  store.first_seen.of[own_group()] = view.seen.of[own_group()];
  store.released.fill(0);
  store.released.join(releases(order) ? view.seen : view.before_release_fence);
  if (continues_sequence) store.released.join(previous.released);
  if (order == Order::seq_cst) seq_cst_seen.join(view.seen);
}

}  // namespace ordo::stress
