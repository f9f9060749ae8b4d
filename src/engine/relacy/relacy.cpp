// The Relacy engine: keeps each thread's announced operation, lets the scheduler pick among those that can run,
// and has the memory model complete it. A step that no other thread can observe is taken without a pick.
#include "engine/relacy/relacy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "engine/relacy/decisions.h"
#include "engine/relacy/memory.h"
#include "engine/relacy/spin_watch.h"

namespace ordo::engine {
namespace relacy {
namespace {

class RelacyEngine final : public Engine {
 public:
  RelacyEngine(const RelacyOptions& options, int max_steps, const std::string& replay)
      : decisions_(options, replay), max_steps_(max_steps) {}

  bool begin() override {
    if (!decisions_.begin()) return false;
    if (!memory_) memory_ = make_memory(decisions_);
    memory_->begin();
    spins_.begin(0);
    now_ = {};
    return true;
  }

  const Step* step(ThreadId thread, const Operation& operation) override {
    announce(thread, operation);
    const bool yields = operation.cycle.length != 0;
    if (yields) memory_->yield(thread);
    const bool round_done = spins_.announce(thread, operation.cycle);
    const Threads runnable = decisions_.runnable();
    if (runnable == 0) return end(stuck_ending());
    if (round_done && spins_.stuck(runnable, !excuse())) return end(stuck_ending());
    if (spins_.repeats() > std::popcount(runnable)) decisions_.stop_branching();
    if (++now_.steps > max_steps_) return end(excuse() == Ending::abandoned ? Ending::abandoned : Ending::too_long);

    if (yields || (runnable & only(thread)) == 0 || !is_private(operation)) {
      // Running one thread ahead wastes steps where it spins, even in a loop whose rounds all differ.
      const bool may_run_ahead = spins_.streak(thread) == 0 && now_.steps < max_steps_ / 8;
      const bool due = now_.due != 0 && !yields;
      thread = due ? std::countr_zero(now_.due) : decisions_.pick(thread, yields, may_run_ahead);
    }
    if (decisions_.fault()) return end(*decisions_.fault());
    if (pending_[thread].operation.action == Action::spawn && now_.threads == decisions_.width()) return outgrow();
    complete(thread);
    return decisions_.fault() ? end(*decisions_.fault()) : &step_;
  }

  Ending ending() const override { return now_.ending; }
  std::string token() const override { return decisions_.token(); }

 private:
  struct Pending {
    Operation operation;
    Object* object = nullptr;
  };

  struct Execution {
    int threads = 1;
    int steps = 0;
    Threads live = only(0);
    Threads due = 0;  // Have a start or a join to complete, which needs no pick.
    Threads joining = 0;
    Threads optional = 0;  // In a wait that would time out.
    bool exited = false;
    bool discarded = false;
    bool stalled = false;
    Ending ending = Ending::complete;
  };

  static bool is_private(const Operation& operation) {
    if (operation.action == Action::fence) return operation.order != Order::seq_cst;
    return operation.action != Action::load && operation.action != Action::store && operation.action != Action::update;
  }

  void announce(ThreadId thread, const Operation& operation) {
    decisions_.observe(operation.location * 16 + static_cast<int>(operation.action));
    pending_[thread].operation = operation;
    switch (operation.action) {
      case Action::load:
      case Action::store:
      case Action::update: {
        Object& object = *(pending_[thread].object = &memory_->object(operation));
        if (!operation.blocking) break;
        object.waiters |= only(thread);
        if (operation.optional) now_.optional |= only(thread);
        decisions_.set_runnable(thread, operation.guard.accepts(object.latest));
        break;
      }
      case Action::join:
        if ((now_.live & only(operation.operand)) == 0) break;
        now_.joining |= only(thread);
        if (operation.optional) now_.optional |= only(thread);
        decisions_.set_runnable(thread, false);
        break;
      case Action::finish:
        finish(thread);
        now_.exited |= operation.operand != 0;
        break;
      case Action::discard:
      case Action::stall:
        (operation.action == Action::stall ? now_.stalled : now_.discarded) = true;
        decisions_.set_runnable(thread, false);
        break;
      default:
        break;
    }
  }

  void finish(ThreadId thread) {
    now_.live &= ~only(thread);
    decisions_.set_runnable(thread, false);
    spins_.begin(thread);
    for (Threads rest = now_.joining; rest != 0; rest &= rest - 1) {
      const ThreadId joiner = std::countr_zero(rest);
      if (pending_[joiner].operation.operand != thread) continue;
      decisions_.set_runnable(joiner, true);
      now_.due |= only(joiner);
    }
  }

  void complete(ThreadId thread) {
    const Operation& operation = pending_[thread].operation;
    step_ = {.thread = thread, .clock = clock_.data()};
    for (Threads* set : {&now_.due, &now_.joining, &now_.optional}) *set &= ~only(thread);
    // A tree search has covered the odd cases in a loop's first round; the random one gives them a second.
    const bool settled = spins_.streak(thread) > (decisions_.random() ? 1 : 0);
    switch (operation.action) {
      case Action::load:
      case Action::store:
      case Action::update:
        access(operation, *pending_[thread].object, settled);
        break;
      case Action::fence:
        memory_->fence(thread, operation.order);
        break;
      case Action::spawn:
        step_.value = spawn(thread);
        break;
      case Action::join:
        memory_->join(thread, operation.operand);
        break;
      case Action::choose:
        memory_->tick(thread);
        if (operation.blocking && settled) break;  // A loop that keeps timing out may go on doing so.
        step_.value = decisions_.below(std::min<Value>(operation.operand, std::numeric_limits<unsigned>::max()));
        if (operation.operand > 1) spins_.restart();
        break;
      default:
        memory_->tick(thread);
    }
    step_.width = now_.threads;
    memory_->read_clock(thread, clock_.data(), now_.threads);
  }

  void access(const Operation& operation, Object& object, bool settled) {
    object.waiters &= ~only(step_.thread);
    const Value before = object.latest;
    if (operation.action == Action::load) {
      memory_->load(object, operation, settled, step_);
    } else if (operation.action == Action::store) {
      memory_->store(object, operation, step_);
    } else {
      memory_->update(object, operation, settled, step_);
    }
    if (object.latest == before) return;
    spins_.wrote(operation.location, before, object.latest);
    for (Threads rest = object.waiters; rest != 0; rest &= rest - 1) {
      const ThreadId waiter = std::countr_zero(rest);
      const bool accepted = pending_[waiter].operation.guard.accepts(object.latest);
      decisions_.set_runnable(waiter, accepted);
      if (accepted) spins_.woke(waiter);
    }
  }

  ThreadId spawn(ThreadId parent) {
    const ThreadId child = now_.threads++;
    memory_->spawn(parent, child);
    spins_.begin(child);
    pending_[child].operation = {.action = Action::start};
    now_.live |= only(child);
    now_.due |= only(child);
    decisions_.set_runnable(child, true);
    return child;
  }

  const Step* outgrow() {
    if (now_.threads == max_threads) return end(Ending::too_many_threads);
    decisions_.widen();
    memory_.reset();
    return end(decisions_.fault().value_or(Ending::abandoned));
  }

  // How the execution ends if it gets no further, where that is no failure.
  std::optional<Ending> excuse() const {
    if (now_.discarded) return Ending::abandoned;
    if (now_.live == 0 || now_.exited) return Ending::complete;
    if ((now_.optional & ~decisions_.runnable()) != 0 || spins_.could_time_out(now_.live)) return Ending::abandoned;
    return std::nullopt;
  }

  Ending stuck_ending() const {
    return excuse().value_or(!now_.stalled && spins_.asleep(decisions_.runnable()) ? Ending::deadlock
                                                                                   : Ending::livelock);
  }

  const Step* end(Ending ending) {
    now_.ending = ending;
    return nullptr;
  }

  Decisions decisions_;
  int max_steps_;
  std::unique_ptr<Memory> memory_;
  SpinWatch spins_;
  Execution now_;
  std::array<Pending, max_threads> pending_{};
  std::array<Time, max_threads> clock_{};
  Step step_;
};

}  // namespace
}  // namespace relacy

std::unique_ptr<Engine> make_relacy(const RelacyOptions& options, int max_steps, const std::string& replay) {
  return std::make_unique<relacy::RelacyEngine>(options, max_steps, replay);
}

}  // namespace ordo::engine
