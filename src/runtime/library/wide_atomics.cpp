// libatomic's generic calls, for atomics of any size.
#include "runtime/atomics.h"
#include "runtime/hooks.h"
#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

Value take(const void* buffer, std::size_t size) {
  will_read(buffer, size);
  return read_value(buffer, size);
}

void give(void* buffer, std::size_t size, Value value) {
  will_write(buffer, size);
  write_value(buffer, size, value);
  run.labels.set(run.current->id, address_of(buffer), size, __ordo_result);
}

}  // namespace

void bind_wide_atomics(Bindings& bindings) {
  bindings.add("__atomic_load", [](std::size_t size, void* object, void* result, int order) {
    give(result, size, __ordo_load(object, size, order));
  });
  bindings.add("__atomic_store", [](std::size_t size, void* object, const void* value, int order) {
    __ordo_store(object, size, take(value, size), order);
  });
  bindings.add("__atomic_exchange", [](std::size_t size, void* object, const void* value, void* result, int order) {
    give(result, size, __ordo_update(object, size, static_cast<int>(Update::exchange), take(value, size), order));
  });
  bindings.add("__atomic_compare_exchange",
               [](std::size_t size, void* object, void* expected, const void* desired, int success, int failure) {
                 const Exchanged result =
                     __ordo_compare_exchange(object, size, take(expected, size), take(desired, size), success, failure);
                 if (result.won == 0) give(expected, size, result.seen);
                 return result.won != 0;
               });
  bindings.add("__atomic_is_lock_free", [](std::size_t size) { return size <= sizeof(Value); });
}

}  // namespace ordo::runtime
