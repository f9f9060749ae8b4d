// An execution graph: events, reads-from, modification order, and the clocks that follow from them.
//
// Events are kept as a trail, in an order that respects program order and reads-from, which is the order in which
// the program replays them. The graph only ever grows and shrinks at the end of the trail.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "engine/exhaustive/clock.h"

namespace ordo::engine {

using EventId = std::int32_t;  // An index in the trail.
inline constexpr EventId no_event = -1;

enum class Kind : std::uint8_t {
  read,
  write,  // An update is a read and then a write.
  // Stands for a read that would only keep its thread waiting. The thread tries again when its location has a write
  // that is later in the trail, and may then read such writes only.
  wait,
  other,
};

// What the search decides about an event. Everything else about it follows from the trail before it.
struct Decision {
  Operation operation;
  // Read, and a revisited wait: the place of its source in modification order. Write: the place that it takes.
  // Both count the writes earlier in the trail. Choice: the number. Spawn: the child.
  std::uint32_t choice = 0;
  std::uint32_t stamp = 0;  // The order of addition. A revisited read keeps its stamp but moves along the trail.
  std::int32_t location = -1;
  ThreadId thread = 0;
  Kind kind = Kind::other;
  bool spurious : 1 = false;
  bool revisited : 1 = false;
  // Of a wait. `lead` counts the operations of the failed round that precede it.
  bool in_vain : 1 = false;  // The last write does not end it, and nor can the thread by a choice of its own.
  bool sleeps : 1 = false;
  std::uint16_t lead = 0;
  std::uint16_t tail = 0;  // `Cycle::tail` of the failed round.
};

struct Event : Decision {
  std::uint64_t serial = 0;
  Value value = 0;  // Read or written.
  Time time = 0;    // From 1 within the thread.
  EventId previous = no_event;
  EventId source = no_event;  // Of a read, and of an update's write.
  EventId next_reader = no_event;
  EventId release_fence = no_event;  // The thread's latest.
  EventId last_gap = no_event;       // The thread's latest whose operation has a gap before it, this one included.
  std::uint32_t place = 0;           // Of a write, in modification order.
  Order order = Order::relaxed;
  bool completes = false;  // Its operation is over, and the thread goes on.
  bool latest = false;     // It read or became the last write of its time.
  bool has_consumed = false;

  bool is_seq_cst_fence() const { return operation.action == Action::fence && order == Order::seq_cst; }
  bool is_update() const { return operation.action == Action::update; }
};

// A write with its readers, newest first.
struct Slot {
  EventId write = no_event;
  EventId readers = no_event;
  Value value = 0;
};

struct Location {
  std::vector<Slot> slots{1};  // In modification order, from the initial value.

  std::uint32_t last() const { return slots.size() - 1; }
  bool unused() const { return slots.size() == 1 && slots[0].readers == no_event; }
};

class Graph {
 public:
  Graph();

  void append(const Decision& decision);
  void truncate(EventId size);

  // Names the first `size` events as they are now. The name changes if any of them is taken away or added again.
  std::uint64_t version(EventId size) const { return size == 0 ? 0 : events_[size - 1].serial; }
  bool still_has(EventId size, std::uint64_t name) const { return size <= size_ && version(size) == name; }

  EventId size() const { return size_; }
  const Event& operator[](EventId id) const { return events_[id]; }
  const Event& back() const { return events_[size_ - 1]; }

  // The location of `operation`, which is created on first use.
  int locate(const Operation& operation);
  const Location& location(int index) const { return locations_[index]; }
  std::uint32_t place_of(EventId write) const { return write == no_event ? 0 : events_[write].place; }

  // In the order of their spawns.
  const std::vector<ThreadId>& threads() const { return threads_; }
  const std::vector<EventId>& events_of(ThreadId thread) const { return by_thread_[thread]; }
  EventId last_of(ThreadId thread) const { return by_thread_[thread].empty() ? no_event : by_thread_[thread].back(); }
  EventId spawn_of(ThreadId thread) const { return spawn_of_[thread]; }
  bool finished(ThreadId thread) const;
  EventId first_write_of(ThreadId thread) const;

  int clock_words() const { return words_; }
  Clock happens_before(EventId id) const { return clock(id, 0); }
  Clock prefix(EventId id) const { return clock(id, 1); }   // By program order and reads-from.
  Clock message(EventId id) const { return clock(id, 2); }  // What an acquire gets from a write, fence or spawn.
  Clock nothing() const { return clock(no_event, 0); }
  bool contains(Clock clock, EventId id) const { return clock[events_[id].thread] >= events_[id].time; }

  // What happens before an operation that follows `previous`, its dependencies included. Valid until the next call.
  Clock view(EventId previous, const Operation& operation) const;
  // The earliest place in modification order that coherence lets an operation with that view read.
  std::uint32_t earliest_visible(int location, Clock view) const;
  // Whether an update has read the write at `place` and follows it.
  bool taken(int location, std::uint32_t place) const;

  int seq_cst_fences() const { return seq_cst_fences_; }
  int cycles() const { return cycles_; }
  int gaps() const { return gaps_; }
  const std::vector<EventId>& waits_with_tails() const { return waits_with_tails_; }
  int repeated_stores() const { return repeated_stores_; }

 private:
  // Row 0 belongs to `no_event` and stays zero, so that a missing predecessor needs no test.
  Clock clock(EventId id, int which) const { return {&clocks_[((id + 1) * 3 + which) * words_], words_}; }
  void grow();
  void widen(ThreadId thread);
  void add_read(Event& event, EventId id);
  void add_write(Event& event, EventId id);
  void add_other(Event& event, EventId id);
  void release(const Event& event, EventId id);
  void join_consumed(Clock into, EventId last, std::uint64_t which) const;

  std::vector<Event> events_;
  EventId size_ = 0;
  std::uint64_t appends_ = 0;
  mutable std::vector<ClockWord> clocks_;
  mutable std::array<ClockWord, max_clock_words> scratch_{};
  int words_ = 1;
  std::vector<Location> locations_;
  std::unordered_map<Value, int> location_of_;
  std::vector<ThreadId> threads_{0};
  std::array<std::vector<EventId>, max_threads> by_thread_;
  std::array<EventId, max_threads> spawn_of_{};
  int seq_cst_fences_ = 0;
  int repeated_stores_ = 0;
  int cycles_ = 0;  // Events whose operation closes a cycle.
  int gaps_ = 0;
  std::vector<EventId> waits_with_tails_;
};

}  // namespace ordo::engine
