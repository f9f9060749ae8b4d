// Atomic operations on Relacy's `thread_info` and `atomic_data_impl`, with two corrections:
// - Relacy does not order seq_cst fences against seq_cst loads and stores, and so shows forbidden outcomes.
//   It asks before it goes back to an older store, and is refused where that would be one.
// - Relacy lets a thread's later relaxed store continue its release sequence, which C++20 does not.
#include "engine/relacy/memory.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/relacy/context.h"

namespace ordo::engine::relacy {
namespace {

constexpr unsigned depth = rl::atomic_history_size;
constexpr std::size_t objects_kept = 4096;  // From one execution to the next.

struct Parameters {
  explicit Parameters(bool random) { parameters.search_type = random ? rl::sched_random : rl::sched_full; }
  rl::test_params parameters;
};

// Answers Relacy's one question: whether a load goes back one more store.
class Context final : Parameters, BareContext {
 public:
  explicit Context(Decisions& decisions)
      : Parameters(decisions.random()), BareContext(decisions.width(), parameters), decisions_(decisions) {}

  void allow_steps_back(unsigned count) {
    make_current();
    steps_back_ = count;
  }

 private:
  unsigned rand(unsigned limit, rl::sched_type) override {
    if (steps_back_ == 0) return 0;
    --steps_back_;
    return decisions_.below(limit);
  }

  Decisions& decisions_;
  unsigned steps_back_ = 0;
};

template <int Width>
class RelacyMemory final : public Memory {
  using Thread = rl::thread_info<Width>;
  using Interface = rl::thread_info_base;  // The operations are private in `Thread`.

  struct Atomic : Object {
    rl::atomic_data_impl<Width> data;
    std::array<Value, depth> values{};
    std::array<std::size_t, depth> fences_before{};  // How many seq_cst fences preceded each store.
    bool failed_spuriously = false;
    std::uint64_t execution = 0;
  };

  struct Fence {
    ThreadId thread;
    rl::timestamp_t time;
  };

 public:
  explicit RelacyMemory(Decisions& decisions) : decisions_(decisions), context_(decisions) {
    for (int id = 0; id < Width; ++id) threads_[id] = std::make_unique<Thread>(id);
  }

  void begin() override {
    ++execution_;
    if (atomics_.size() > objects_kept) atomics_.clear();
    fences_.clear();
    fenced_.fill(0);
    reset(*threads_[0]);
  }

  Object& object(const Operation& operation) override {
    Atomic& atomic = atomics_[operation.location];
    if (std::exchange(atomic.execution, execution_) == execution_) return atomic;
    atomic.data.current_index_ = 0;
    for (auto& record : atomic.data.history_) record.busy_ = false;
    const unsigned slot = interface(0).atomic_init(&atomic.data);
    std::ranges::fill(atomic.data.history_[slot].first_seen_order_, static_cast<rl::timestamp_t>(-1));
    atomic.latest = atomic.values[slot] = operation.initial;
    atomic.waiters = 0;
    atomic.failed_spuriously = false;
    return atomic;
  }

  void load(Object& object, const Operation& operation, bool settled, Step& step) override {
    auto& atomic = static_cast<Atomic&>(object);
    context_.allow_steps_back(settled ? 0 : steps_back(atomic, operation, *threads_[step.thread]));
    Interface& thread = interface(step.thread);
    const unsigned slot = operation.order == Order::relaxed   ? thread.atomic_load_relaxed(&atomic.data)
                          : operation.order == Order::seq_cst ? thread.atomic_load_seq_cst(&atomic.data)
                                                              : thread.atomic_load_acquire(&atomic.data);
    read(atomic, slot, step);
  }

  void store(Object& object, const Operation& operation, Step& step) override {
    auto& atomic = static_cast<Atomic&>(object);
    Interface& thread = interface(step.thread);
    const unsigned slot = operation.order == Order::seq_cst ? thread.atomic_store_seq_cst(&atomic.data)
                          : releases(operation.order)       ? thread.atomic_store_release(&atomic.data)
                                                            : thread.atomic_store_relaxed(&atomic.data);
    const Thread& writer = *threads_[step.thread];
    std::copy_n(releases(operation.order) ? writer.acq_rel_order_ : writer.release_fence_order_, Width,
                atomic.data.history_[slot].acq_rel_order_);
    write(atomic, slot, operation.operand, step);
  }

  void update(Object& object, const Operation& operation, bool settled, Step& step) override {
    auto& atomic = static_cast<Atomic&>(object);
    Interface& thread = interface(step.thread);
    read(atomic, atomic.data.current_index_ % depth, step);
    if (!operation.guard.accepts(atomic.latest) || (operation.weak && !settled && fails_spuriously(atomic))) {
      operation.failure_order == Order::relaxed ? thread.atomic_load_relaxed_rmw(&atomic.data)
                                                : thread.atomic_load_acquire_rmw(&atomic.data);
      return;
    }
    static constexpr std::array by_order{&Interface::atomic_rmw_relaxed, &Interface::atomic_rmw_acquire,
                                         &Interface::atomic_rmw_acquire, &Interface::atomic_rmw_release,
                                         &Interface::atomic_rmw_acq_rel, &Interface::atomic_rmw_seq_cst};
    bool unseen = false;
    const unsigned slot = (thread.*by_order[static_cast<int>(operation.order)])(&atomic.data, unseen);
    write(atomic, slot, operation.apply(atomic.latest), step);
  }

  void fence(ThreadId id, Order order) override {
    tick(id);
    Thread& thread = *threads_[id];
    if (order == Order::seq_cst) {
      thread.atomic_thread_fence_seq_cst(fenced_.data());
      fences_.push_back({id, thread.own_acq_rel_order_});
      return;
    }
    if (acquires(order) || order == Order::consume) thread.atomic_thread_fence_acquire();
    if (releases(order)) thread.atomic_thread_fence_release();
  }

  void spawn(ThreadId parent, ThreadId child) override {
    reset(*threads_[child]);
    hand_over(parent, child);
  }

  void join(ThreadId thread, ThreadId finished) override { hand_over(finished, thread); }
  void tick(ThreadId thread) override { ++threads_[thread]->own_acq_rel_order_; }
  void yield(ThreadId thread) override { threads_[thread]->last_yield_ = threads_[thread]->own_acq_rel_order_; }

  void read_clock(ThreadId thread, Time* entries, int count) const override {
    std::copy_n(threads_[thread]->acq_rel_order_, count, entries);
  }

 private:
  Interface& interface(ThreadId thread) { return *threads_[thread]; }

  static void reset(Thread& thread) {
    thread.iteration_begin();  // Leaves the fence clocks as they were.
    thread.own_acq_rel_order_ = 0;
    std::ranges::fill(thread.acquire_fence_order_, 0);
    std::ranges::fill(thread.release_fence_order_, 0);
  }

  void hand_over(ThreadId from, ThreadId to) {
    rl::sync_var<Width> edge;
    edge.release(threads_[from].get());
    edge.acquire(threads_[to].get());
  }

  // How many of the latest stores the load may pass over, for reasons that Relacy does not know.
  unsigned steps_back(const Atomic& atomic, const Operation& operation, const Thread& reader) const {
    for (unsigned count = 0; count + 1 < depth; ++count) {
      const unsigned index = atomic.data.current_index_ - count;
      const auto& store = atomic.data.history_[index % depth];
      if (store.acq_rel_timestamp_ <= reader.acq_rel_order_[store.thread_id_]) return count;
      if (operation.blocking && !operation.guard.accepts(atomic.values[(index - 1) % depth])) return count;
      // The order of execution serves as the order of seq_cst operations.
      if (operation.order == Order::seq_cst && store.acq_rel_timestamp_ <= fenced_[store.thread_id_]) return count;
      const auto precedes_load = [&](const Fence& fence) { return fence.time <= reader.acq_rel_order_[fence.thread]; };
      const auto later_fences = fences_.rend() - static_cast<std::ptrdiff_t>(atomic.fences_before[index % depth]);
      if (store.seq_cst_ && std::any_of(fences_.rbegin(), later_fences, precedes_load)) return count;
    }
    return depth - 1;
  }

  // As Relacy's own compare-exchange: one time in four at random, and once for each object in a tree search.
  bool fails_spuriously(Atomic& atomic) {
    if (decisions_.random()) return decisions_.below(4) == 0;
    if (atomic.failed_spuriously) return false;
    return atomic.failed_spuriously = decisions_.below(2) == 1;
  }

  static void read(const Atomic& atomic, unsigned slot, Step& step) {
    const auto& store = atomic.data.history_[slot];
    step.value = atomic.values[slot];
    step.source = {static_cast<ThreadId>(store.thread_id_), static_cast<Time>(store.acq_rel_timestamp_)};
  }

  void write(Atomic& atomic, unsigned slot, Value value, Step& step) const {
    atomic.latest = atomic.values[slot] = value;
    atomic.fences_before[slot] = fences_.size();
    step.wrote = step.latest = true;
  }

  Decisions& decisions_;
  Context context_;
  std::array<std::unique_ptr<Thread>, Width> threads_;
  std::unordered_map<Value, Atomic> atomics_;
  std::uint64_t execution_ = 0;
  std::vector<Fence> fences_;                    // The seq_cst ones, in order.
  std::array<rl::timestamp_t, Width> fenced_{};  // What happens before the last of them.
};

}  // namespace

std::unique_ptr<Memory> make_memory(Decisions& decisions) {
  if (decisions.width() == narrow) return std::make_unique<RelacyMemory<narrow>>(decisions);
  return std::make_unique<RelacyMemory<max_threads>>(decisions);
}

}  // namespace ordo::engine::relacy
