// Atomic operations on the model's memory, for the user's atomics and for the library's locks alike.
#pragma once

#include "runtime/execution.h"

namespace ordo::runtime {

using engine::Action;
using engine::Guard;
using engine::Operation;
using engine::Step;
using engine::Update;
using engine::Value;

// Puts in the orders that the audit asks for, if the operation is one of the user's.
void apply_site(Operation& operation);

// Performs a load, store or update of `size` bytes. `action` names it in a trace; null is the plain name.
// Memory always holds the last write in modification order, which is what a plain read must see.
const Step& perform_at(const volatile void* pointer, std::size_t size, Operation&& operation,
                       const char* action = nullptr);
inline const Step& perform_at(const volatile void* pointer, std::size_t size, const Operation& operation,
                              const char* action) {
  return perform_at(pointer, size, Operation(operation), action);
}

// The same for a word that the library keeps beside the object at `pointer`. It starts as 0 and outlives the object.
const Step& perform_beside(const volatile void* pointer, Operation operation, const char* action = nullptr);

void fence(Order order);
// A number below `count`. With `times_out`, 0 stands for a timeout.
Value choose(Value count, bool times_out = false);
// See Action::discard and Action::covered.
[[noreturn]] void discard();
void covered(engine::Cycle cycle = {});

// Values wider than 8 bytes go to the engine as hashes.
Value read_value(const volatile void* pointer, std::size_t size);
void write_value(volatile void* pointer, std::size_t size, Value value);

constexpr Guard equals(Value value) { return {~Value{0}, value, true}; }
constexpr Guard differs(Value value) { return {~Value{0}, value, false}; }

}  // namespace ordo::runtime
