// What the pass puts into a model and the runtime reads. The hooks themselves are in runtime/hooks.cpp.
#pragma once

#include <cstdint>

namespace ordo::abi {

// Models are linked to load here, so that their addresses are the same in every process.
inline constexpr std::uintptr_t image_base = 0x2000'0000'0000;

enum class Role : std::uint8_t {
  none,
  atomic,       // An atomic operation whose orders are the user's.
  update_loop,  // The load and compare-exchange that stand for one read-modify-write of the user's.
  direct_call,  // The user's code itself calls a function that is not in the model.
  capture,      // A read of a pointer or reference that a lambda has captured, and that never changes.
  multi_lock,   // Inside std::lock or std::scoped_lock.
};

// What a loop that carries nothing in registers does straight after its wait for a condition variable.
enum class AfterWait : std::uint8_t {
  anything,
  next_round,
  predicate,  // The same, but after a timeout it ends with one more look at its condition.
};

// A position outside the standard library. Texts and the caller are given as offsets from the record; 0 is none.
struct Site {
  std::int32_t file_offset;
  std::int32_t function_offset;
  std::int32_t variable_offset;
  std::int32_t callee_offset;  // The library function that the user's code called here.
  std::int32_t caller_offset;  // The site that this one was inlined into.
  std::uint32_t line;
  std::uint32_t stride;  // Of a variable that is an array: the size of an element.
  std::uint16_t column;
  Role role;
  bool has_frame;  // The function that it was compiled into pushes a `Frame`.

  const char* file() const { return text(file_offset); }
  const char* function() const { return text(function_offset); }
  const char* variable() const { return text(variable_offset); }
  const char* callee() const { return text(callee_offset); }
  const Site* caller() const {
    return caller_offset == 0 ? nullptr : reinterpret_cast<const Site*>(text(caller_offset));
  }

 private:
  const char* text(std::int32_t offset) const {
    return offset == 0 ? "" : reinterpret_cast<const char*>(this) + offset;
  }
};

// The user's call stack: a list through the machine stack, whose head is `__ordo_frame`.
struct Frame {
  const Site* site;
  Frame* parent;
};

struct Global {
  char* address;
  std::uint64_t size;
  const Site* site;
};

// A static constructor or destructor. The runtime calls them in each execution; the loader never sees them.
struct Structor {
  std::int64_t priority;
  void (*function)();
};

template <class T>
struct Table {
  const T* first;
  std::uint64_t count;

  const T* begin() const { return first; }
  const T* end() const { return first + count; }
};

// One for each source file, in the section `ordo_modules`; `__ordo_modules` holds that section's two ends.
struct Module {
  Table<Site> sites;
  Table<Global> globals;
  Table<Structor> constructors;
  Table<Structor> destructors;
  std::uint64_t follows_dependencies;
};

// Added to a compare-exchange's success order in the calls that have no argument for it.
inline constexpr int weak_flag = 0x100;
// Added to the order of a store that every round of its loop makes; see `Operation::repeated`.
inline constexpr int repeated_flag = 0x200;

// How many of a call's arguments carry their dependencies, in `__ordo_arguments`.
inline constexpr unsigned labelled_arguments = 16;

}  // namespace ordo::abi
