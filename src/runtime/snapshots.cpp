#include "runtime/snapshots.h"

#include <bit>
#include <cstring>

#include "runtime/library/library.h"

namespace ordo::runtime {

namespace {

// What a snapshot costs, in the units of work.
constexpr std::int64_t base_cost = 32;
constexpr std::size_t bytes_per_unit = 256;

std::uint64_t& global_word(std::uint32_t offset) { return reinterpret_cast<std::uint64_t*>(abi::image_base)[offset]; }

}  // namespace

void Snapshots::take() {
  if (count_ == snapshots_.size()) snapshots_.emplace_back();
  Snapshot& snapshot = snapshots_[count_];
  snapshot.state = run;
  snapshot.shadow = run.shadow->mark();
  snapshot.output = run.output.size();
  snapshot.plain_output = run.plain_output.size();
  save_threads(snapshot);
  save_memory(snapshot);
  ++count_;
  snapshot.cost =
      base_cost + static_cast<std::int64_t>((snapshot.bytes.size() + 8 * snapshot.globals.size()) / bytes_per_unit);
  operations_ = 0;
  due_ = other_work() + snapshot.cost;
}

void Snapshots::save_threads(Snapshot& snapshot) {
  snapshot.changed_threads = std::exchange(run.changed_threads, 0);
  snapshot.detached = 0;
  std::size_t copies = 0;
  for (const Thread* thread : run.live) {
    if (thread->detached) snapshot.detached |= thread->bit();
    if ((snapshot.changed_threads & thread->bit()) == 0) {
      snapshot.threads[thread->id] = snapshots_[count_ - 1].threads[thread->id];
      continue;
    }
    if (copies == snapshot.own_threads.size()) snapshot.own_threads.emplace_back();
    snapshot.threads[thread->id] = &(snapshot.own_threads[copies++] = *thread);
  }
}

void Snapshots::save_memory(Snapshot& snapshot) {
  snapshot.ranges.clear();
  snapshot.bytes.clear();
  const auto save = [&](Address begin, Address end) {
    if (begin == end) return;
    snapshot.ranges.push_back({pointer_to(begin), end - begin});
    snapshot.bytes.insert(snapshot.bytes.end(), pointer_to(begin), pointer_to(end));
  };
  // A thread's heap begins where its stack does.
  for (const Thread* thread : run.live) {
    save(thread->returned && thread != run.current ? stack_top(thread->id) : address_of(thread->context),
         thread->heap_end);
  }
  const std::span streams = standard_streams();
  save(address_of(streams.data()), address_of(streams.data() + streams.size()));
  snapshot.globals.clear();
  for (const std::uint32_t offset : run.shadow->touched_image()) snapshot.globals.push_back(global_word(offset));
}

bool Snapshots::go_back(std::size_t count) {
  for (; count_ > count; --count_) run.changed_threads |= snapshots_[count_ - 1].changed_threads;
  operations_ = 0;
  if (count == 0) {
    run.image->restore(run.shadow->touched_image());
    run.shadow->rewind({});
    due_ = base_cost - max_rounds;
    return false;
  }

  const Snapshot& snapshot = snapshots_[count - 1];
  static_cast<ExecutionState&>(run) = snapshot.state;
  run.output.resize(snapshot.output);
  run.plain_output.resize(snapshot.plain_output);
  const std::uint64_t changed = std::exchange(run.changed_threads, 0);
  for (Thread* thread : run.live) {
    if ((changed & thread->bit()) != 0) *thread = *snapshot.threads[thread->id];
    thread->detached = (snapshot.detached & thread->bit()) != 0;
  }

  const char* bytes = snapshot.bytes.data();
  for (const Range& range : snapshot.ranges) {
    std::memcpy(range.address, bytes, range.size);
    bytes += range.size;
  }
  const std::span touched = run.shadow->touched_image();
  for (std::size_t i = 0; i < snapshot.globals.size(); ++i) {
    std::uint64_t& word = global_word(touched[i]);
    if (word != snapshot.globals[i]) word = snapshot.globals[i];  // A constant cannot be written.
  }
  run.image->restore(touched.subspan(snapshot.globals.size()));
  run.shadow->rewind(snapshot.shadow);
  due_ = other_work() + snapshot.cost;
  return true;
}

}  // namespace ordo::runtime
