#include "runtime/symmetry.h"

#include <algorithm>

#include "runtime/execution.h"

namespace ordo::runtime {

namespace {

std::uint64_t bit(ThreadId thread) { return std::uint64_t{1} << thread; }

}  // namespace

void Symmetry::reset() {
  broken_ = false;
  twins_ = watched_ = know_themselves_ = 0;
  members_.assign(1, {});
  used_between_joins_.clear();
}

bool Symmetry::broken() const {
  return broken_ || (twins_ & know_themselves_) != 0 || std::ranges::any_of(used_between_joins_, &AtomicObject::shared);
}

ThreadId Symmetry::twin_for(std::uint64_t likeness) const {
  const Member& parent = members_[run.current->id];
  return enabled_ && parent.likeness == likeness && parent.operations == run.current->loops.operations() ? parent.child
                                                                                                         : 0;
}

void Symmetry::note_spawn(ThreadId child, ThreadId twin, std::uint64_t likeness) {
  if (child >= members_.size()) members_.resize(child + 1);
  Member& parent = members_[run.current->id];
  parent.child = child;
  parent.likeness = likeness;
  parent.operations = run.current->loops.operations();
  members_[child] = {.parent = run.current->id, .twin = twin, .first = twin == 0 ? child : members_[twin].first};
  members_[members_[child].first].group |= bit(child);
  if (twin == 0) return;
  twins_ |= bit(twin) | bit(child);
  watched_ |= bit(child);
}

std::uint64_t Symmetry::threads_to_join(ThreadId thread) {
  const ThreadId joiner = run.current->id;
  const std::uint64_t group = members_[members_[thread].first].group;
  if (group == bit(thread)) return group;
  std::uint64_t& joined = members_[joiner].joined;
  joined |= bit(thread);
  const bool all = (joined & group) == group;
  if (all) joined &= ~group;
  watched_ = joined != 0 ? watched_ | bit(joiner) : watched_ & ~bit(joiner);
  return all ? group : 0;
}

void Symmetry::note_identity_used(ThreadId thread) {
  for (; thread != 0; thread = members_[thread].parent) know_themselves_ |= bit(thread);
}

void Symmetry::check_operation(ThreadId thread, engine::Operation& operation, const AtomicObject* object) {
  if (members_[thread].joined != 0) {
    broken_ |= object == nullptr;
    if (object != nullptr) used_between_joins_.push_back(object);
    return;
  }
  watched_ &= ~bit(thread);
  const bool always_writes =
      operation.action == engine::Action::update &&
      (operation.lock ? operation.blocking : operation.guard.mask == 0 && operation.update == engine::Update::add);
  const bool own = object != nullptr && in_regions(object->address) && owner_of(object->address) == thread;
  if (object != nullptr && always_writes && !own && run.current->loops.operations() == 0)
    operation.follows = members_[thread].twin;
}

}  // namespace ordo::runtime
