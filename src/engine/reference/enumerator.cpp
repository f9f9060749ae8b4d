// The deliberately simple side of the differential test: every interleaving, every source for each read, every
// place for each write, and the axioms as matrices. A thread stops after its first failed round of a loop.
#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <stdexcept>

#include "engine/reference/machine.h"

namespace ordo::reference {

namespace {

using engine::Action;
using engine::Operation;
using engine::Value;

constexpr int max_events = 40;

struct Relation {
  std::array<std::uint64_t, max_events> rows{};
  int size;

  explicit Relation(int events) : size(events) {}
  Relation(int events, auto test) : size(events) {
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) rows[i] |= std::uint64_t{test(i, j)} << j;
    }
  }
  bool operator()(int i, int j) const { return (rows[i] >> j & 1) != 0; }
  Relation operator|(Relation other) const {
    for (int i = 0; i < size; ++i) other.rows[i] |= rows[i];
    return other;
  }
  Relation operator&(Relation other) const {
    for (int i = 0; i < size; ++i) other.rows[i] &= rows[i];
    return other;
  }
  Relation operator*(const Relation& other) const {
    Relation result(size);
    for (int i = 0; i < size; ++i) {
      for (std::uint64_t row = rows[i]; row != 0; row &= row - 1) result.rows[i] |= other.rows[std::countr_zero(row)];
    }
    return result;
  }
  Relation closure() const {
    Relation result = *this;
    for (int k = 0; k < size; ++k) {
      for (int i = 0; i < size; ++i) result.rows[i] |= result(i, k) ? result.rows[k] : 0;
    }
    return result;
  }
  bool irreflexive() const {
    for (int i = 0; i < size; ++i) {
      if ((*this)(i, i)) return false;
    }
    return true;
  }
};

constexpr int initial = -1;
constexpr int first_plain = 100;

struct Event {
  int thread;
  int location;  // -1 for a fence.
  Order order;
  bool reads, writes;
  int source;
  Value written;
  std::string name;
};

struct State {
  std::vector<Machine> machines;
  std::vector<int> failed_round;  // By thread: the length of the round at which it stopped, or 0.
  std::vector<Event> events;
  std::map<int, std::vector<int>> writes;  // By location, in modification order.
  std::vector<std::string> decisions;      // By thread.
  bool avoidable = false;                  // A failed round had a spurious failure.

  int rank(int write, int location) const {
    const auto found = writes.find(location);
    return write == initial || found == writes.end()
               ? -1
               : static_cast<int>(std::ranges::find(found->second, write) - found->second.begin());
  }
  Value value_of(int write) const { return write == initial ? 0 : events[write].written; }
};

class Enumerator {
 public:
  Behaviour run(const Program& program) {
    State start{{program.begin(), program.end()},
                std::vector<int>(program.size()),
                {},
                {},
                std::vector<std::string>(program.size())};
    visit(start);
    return behaviour_;
  }

 private:
  // RC11 with C++20's release sequences. Events are added after their sources, so po | rf has no cycle.
  bool consistent(const State& state) {
    const std::vector<Event>& e = state.events;
    const int n = static_cast<int>(e.size());
    if (n > max_events) throw std::length_error("too many events");
    std::vector<int> rank(n), source_rank(n);
    for (int i = 0; i < n; ++i) {
      rank[i] = state.rank(i, e[i].location);
      source_rank[i] = state.rank(e[i].source, e[i].location);
      if (e[i].location < first_plain && e[i].reads && e[i].writes && rank[i] != source_rank[i] + 1) return false;
    }
    const auto only = [n](auto test) { return Relation(n, [&](int i, int j) { return i == j && test(i); }); };
    const Relation same = only([](int) { return true; });
    const Relation atomic = only([&](int i) { return e[i].location < first_plain; });
    const Relation fences = only([&](int i) { return e[i].location < 0; });
    const Relation writes = atomic * only([&](int i) { return e[i].writes; });
    const Relation reads = atomic * only([&](int i) { return e[i].reads; });
    const Relation po(n, [&](int i, int j) { return i < j && e[i].thread == e[j].thread; });
    const Relation loc(n, [&](int i, int j) { return e[i].location >= 0 && e[i].location == e[j].location; });
    const Relation rf(n, [&](int i, int j) { return e[j].source == i; });
    const Relation mo = writes * (loc & Relation(n, [&](int i, int j) { return rank[i] < rank[j]; })) * writes;
    const Relation rb =
        reads * (loc & Relation(n, [&](int i, int j) { return i != j && source_rank[i] < rank[j]; })) * writes;

    const Relation head = only([&](int i) { return releases(e[i].order); }) * (same | fences * po) * writes;
    const Relation tail = (same | po * fences) * only([&](int i) { return acquires(e[i].order); });
    const Relation hb = (po | head * (same | (rf * writes).closure()) * rf * tail).closure();
    const Relation eco = (rf | mo | rb).closure();
    if (!(hb * eco).irreflexive()) return false;

    if (std::ranges::count(e, Order::seq_cst, &Event::order) > 1) {
      const Relation sc = only([&](int i) { return e[i].order == Order::seq_cst; });
      const Relation sc_fences = sc * fences;
      // Plain accesses are no part of the engine's graph, so they do not count as steps to another location.
      const Relation elsewhere = atomic * (po & Relation(n, [&](int i, int j) { return !loc(i, j); })) * atomic;
      const Relation scb = atomic * (po | elsewhere * hb * elsewhere | (hb & loc) | mo | rb) * atomic;
      const Relation psc =
          (sc | sc_fences * hb) * scb * (sc | hb * sc_fences) | sc_fences * (hb | hb * eco * hb) * sc_fences;
      if (!psc.closure().irreflexive()) return false;
    }

    for (int i = 0; i < n; ++i) {
      for (int j = i + 1; j < n; ++j) {
        behaviour_.races |= e[i].location >= first_plain && loc(i, j) && (e[i].writes || e[j].writes) && !hb(i, j);
      }
    }
    return true;
  }

  void visit(const State& state) {
    std::string key;
    for (const std::string& decisions : state.decisions) key += decisions + "|";
    for (const auto& [location, writes] : state.writes) {
      for (const int write : writes) key += state.events[write].name + ",";
    }
    if (!seen_.insert(key).second || !consistent(state)) return;

    bool all_done = true;
    std::string history;
    for (std::size_t thread = 0; thread < state.machines.size(); ++thread) {
      history += state.machines[thread].history() + "| ";
      all_done &= state.machines[thread].done();
      if (!state.machines[thread].done() && state.failed_round[thread] == 0) extend(state, static_cast<int>(thread));
    }
    if (all_done) ++behaviour_.executions[history];
    behaviour_.gets_stuck |= !all_done && is_stuck(state);
  }

  // Every thread that is not done would do the same again, or cannot get its mutex.
  static bool is_stuck(const State& state) {
    std::vector<int> repeated;
    for (int thread = 0; thread < std::ssize(state.machines); ++thread) {
      int left = state.failed_round[thread];
      for (int i = static_cast<int>(state.events.size()); left > 0 && i-- > 0;) {
        if (state.events[i].thread == thread) repeated.push_back(i), --left;
      }
    }
    const auto last_write = [&](int location) {
      int last = initial;
      for (const int write : state.writes.contains(location) ? state.writes.at(location) : std::vector<int>()) {
        if (std::ranges::count(repeated, write) == 0) last = write;
      }
      return last;
    };
    for (int thread = 0; thread < std::ssize(state.machines); ++thread) {
      const Machine& machine = state.machines[thread];
      if (machine.done() || state.failed_round[thread] != 0) continue;
      if (machine.plain_access() != nullptr || !machine.operation().blocking) return false;
      if (machine.operation().guard.accepts(state.value_of(last_write(static_cast<int>(machine.operation().location)))))
        return false;
    }
    return !state.avoidable && std::ranges::all_of(repeated, [&](int i) {
      const Event& event = state.events[i];
      return !event.reads ||
             state.rank(event.source, event.location) >= state.rank(last_write(event.location), event.location);
    });
  }

  void extend(const State& state, int thread) {
    const Machine& machine = state.machines[thread];
    Event event{thread, -1, Order::relaxed, false, false, initial, 0, std::to_string(thread) + "." + machine.place()};
    if (const Instruction* access = machine.plain_access()) {
      event.location = first_plain + access->location;
      event.writes = access->code == Code::write_plain;
      return add(state, event, -1, false);
    }
    const Operation operation = machine.operation();
    event.order = operation.order;
    if (operation.action == Action::fence) return add(state, event, -1, false);

    event.location = static_cast<int>(operation.location);
    event.reads = operation.action != Action::store;
    const std::vector<int> writes =
        state.writes.contains(event.location) ? state.writes.at(event.location) : std::vector<int>();
    for (int place = 0; place <= std::ssize(writes); ++place) {
      if (event.reads) event.source = place == 0 ? initial : writes[place - 1];
      const Value old = state.value_of(event.source);
      const bool accepted = operation.guard.accepts(old);
      Event succeeded = event;
      succeeded.writes = operation.action != Action::load;
      succeeded.written = operation.apply(old);
      if (accepted) add(state, succeeded, succeeded.writes ? place : -1, false);
      Event failed = event;
      failed.order = operation.failure_order;
      if (accepted ? operation.weak : !operation.blocking) add(state, failed, -1, accepted);
    }
  }

  void add(State state, const Event& event, int place, bool spurious) {
    const std::string source = event.source == initial ? "start" : state.events[event.source].name;
    const int failed = state.machines[event.thread].advance(state.value_of(event.source), event.writes, source);
    state.failed_round[event.thread] = failed;
    state.avoidable |= failed != 0 && spurious;
    state.decisions[event.thread] += source + (spurious ? "?" : ";");
    state.events.push_back(event);
    if (failed == 1) {  // An exchange that changes nothing is only a look at the value.
      state.events.back().writes = false;
    } else if (place >= 0) {
      std::vector<int>& writes = state.writes[event.location];
      writes.insert(writes.begin() + place, static_cast<int>(state.events.size()) - 1);
    }
    visit(state);
  }

  Behaviour behaviour_;
  std::set<std::string> seen_;
};

}  // namespace

Behaviour enumerate(const Program& program) { return Enumerator().run(program); }

}  // namespace ordo::reference
