#include "runtime/atomics.h"

#include <cstring>
#include <unordered_map>

#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

std::unordered_map<Value, std::string> wide_values;

void note_sharing(AtomicObject& object, std::uint32_t site) {
  const auto share = [](std::uint32_t number) {
    if (number != 0) run.sites->note_shared(*site_of(number));
  };
  if (object.shared) return share(site);
  if (object.first_thread == run.current->id) return;
  object.shared = true;
  run.shadow->for_each_site(object, share);
}

// Consume is acquire unless dependencies are followed.
Order effective(Order order) {
  if (order != Order::consume) return order;
  if (run.options->consume_as_acquire || run.options->engine == EngineKind::relacy) return Order::acquire;
  if (run.image->follows_dependencies()) return order;
  run.in_model = false;
  stop({.verdict = Verdict::error,
        .message = "consume needs a model that follows dependencies",
        .needs_dependencies = true});
}

void note_consume(const Step& step) {
  Thread& thread = *run.current;
  if (thread.consumed.size() == 63) {
    run.in_model = false;
    stop({.verdict = Verdict::incomplete,
          .message = "a thread makes more than 63 consume reads; try --consume acquire"});
  }
  __ordo_result |= Value{1} << thread.consumed.size();
  std::copy_n(step.consumed, step.width, thread.consumed.emplace_back().begin());
  thread.loops.note_residue();
}

const Step& perform_recorded(Operation& operation, const char* action, Address address, std::size_t size) {
  const Address atomic = size != 0 ? address : 0;
  if (run.recorder == nullptr) [[likely]]
    return perform(operation, atomic);
  run.recorder->announce(operation, action, address, size);
  const Step& step = perform(operation, atomic);
  run.recorder->complete(operation, step);
  return step;
}

}  // namespace

[[gnu::always_inline]] void apply_site(Operation& operation) {
  const abi::Site* site = __ordo_frame ? __ordo_frame->site : nullptr;
  if (site != nullptr && site->role == abi::Role::update_loop) {
    operation.site = number_of(site);
    if (operation.action == Action::update)
      operation.order = run.sites->reach(*site, SiteOperation::update, operation.order);
  } else if (site != nullptr && site->role == abi::Role::atomic) {
    operation.site = number_of(site);
    SiteOperation kind = SiteOperation::update;
    if (operation.action == Action::load) kind = SiteOperation::load;
    if (operation.action == Action::store) kind = SiteOperation::store;
    if (operation.action == Action::fence) kind = SiteOperation::fence;
    if (operation.guard.mask != 0) {
      kind = SiteOperation::exchange_success;
      operation.failure_order = run.sites->reach(*site, SiteOperation::exchange_failure, operation.failure_order);
    }
    operation.order = run.sites->reach(*site, kind, operation.order);
  }
  if (operation.action == Action::fence && operation.order == Order::consume) operation.order = Order::acquire;
  operation.order = effective(operation.order);
  operation.failure_order = effective(operation.failure_order);
}

Value read_value(const volatile void* pointer, std::size_t size) {
  switch (size) {
    case 1:
      return *static_cast<const volatile std::uint8_t*>(pointer);
    case 4:
      return *static_cast<const volatile std::uint32_t*>(pointer);
    case 8:
      return *static_cast<const volatile Value*>(pointer);
    default:
      break;
  }
  const std::string_view bytes(pointer_to(address_of(pointer)), size);
  Value value = 0;
  if (size < sizeof value) {
    std::memcpy(&value, bytes.data(), size);
    return value;
  }
  value = std::hash<std::string_view>()(bytes);
  const HostScope host;
  if (wide_values.try_emplace(value, bytes).first->second != bytes) refuse("two wide atomic values with one hash");
  return value;
}

void write_value(volatile void* pointer, std::size_t size, Value value) {
  char* bytes = pointer_to(address_of(pointer));
  switch (size) {
    case 4:
      std::memcpy(bytes, &value, 4);
      break;
    case 8:
      std::memcpy(bytes, &value, 8);
      break;
    default:
      std::memcpy(bytes, size < sizeof value ? static_cast<const void*>(&value) : wide_values[value].data(), size);
  }
}

const Step& perform_at(const volatile void* pointer, std::size_t size, Operation&& operation, const char* action) {
  const Address address = address_of(pointer);
  if (!in_arena(address)) [[unlikely]] {
    read_value(pointer, 1);
    refuse("an atomic or a lock that lies outside the program's own memory");
  }
  const bool stores = operation.action == Action::store;
  AtomicObject* object = nullptr;
  if (const Conflict* conflict = run.shadow->access_atomic(accessor(), address, size, stores, operation.site, object)) {
    if (run.recorder != nullptr) run.recorder->announce(operation, action, address, size);
    report(*conflict, nullptr);
  }
  if (run.near_gaps) [[unlikely]]
    note_near_gaps(operation.action == Action::load ? Touch::atomic_read : Touch::atomic_write, address, size);
  if (std::exchange(object->is_new, false)) object->initial = read_value(pointer, size);
  note_sharing(*object, operation.site);
  const std::uint32_t access = object->accesses;

  operation.size = std::min(size, sizeof(Value));
  operation.location = object->name;
  operation.initial = object->initial;
  operation.dependencies = __ordo_dependencies;
  run.symmetry.before_operation(run.current->id, operation, object);
  const Step& step = perform_recorded(operation, action, address, size);

  if (Thread& thread = *run.current; thread.loops.active())
    thread.touches.add(thread.loops.operations(), step.wrote ? Touch::atomic_write : Touch::atomic_read, address, size);
  if (!stores && step.source.time == 0 && object->uninitialized) fail(FailureKind::uninitialized, "", "", address);
  if (step.wrote) {
    if (step.latest) write_value(pointer_to(address), size, stores ? operation.operand : operation.apply(step.value));
    const Conflict* conflict = stores ? nullptr : run.shadow->note_write(accessor(), *object, access);
    if (conflict != nullptr) report(*conflict, nullptr);
  }
  if (step.consumed != nullptr && !stores) note_consume(step);
  return step;
}

const Step& perform_beside(const volatile void* pointer, Operation operation, const char* action) {
  operation.location = address_of(pointer) | Value{1} << 63;
  run.symmetry.before_operation(run.current->id, operation, nullptr);
  return action == nullptr ? perform(operation) : perform_recorded(operation, action, address_of(pointer), 0);
}

void fence(Order order) {
  Operation operation{.action = Action::fence, .order = order};
  apply_site(operation);
  perform_recorded(operation, nullptr, 0, 0);
}

Value choose(Value count, bool times_out) {
  Operation operation{.action = Action::choose, .blocking = times_out, .operand = count};
  return count == 1 ? 0 : perform(operation).value;
}

void discard() {
  Operation operation{.action = Action::discard};
  perform(operation);
  __builtin_unreachable();
}

void covered(engine::Cycle cycle) {
  Operation operation{.action = Action::covered, .cycle = cycle};
  perform(operation);
}

}  // namespace ordo::runtime
