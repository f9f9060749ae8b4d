// Exceptions live on the model's heap, so that an execution which ends in mid-throw leaves nothing behind. Once an
// exception_ptr shares one, giving up a reference is an operation, as it is for shared_ptr.
#include <cxxabi.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <stdexcept>

#include "runtime/atomics.h"
#include "runtime/library/library.h"
#include "runtime/memory.h"

extern "C" void _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void*);

namespace ordo::runtime {

namespace {

// The size of libstdc++'s header in front of a thrown object, and no less than that of a dependent exception.
constexpr std::size_t header_size = 128;

void* allocate_with_header(std::size_t size) { return std::memset(::operator new(header_size + size), 0, header_size); }

// The library has written the header unseen, which would keep a loop that throws from coming back to its state.
void free_with_header(void* header) { ::operator delete(std::memset(header, fresh_byte, header_size)); }

const void* object_of(const std::exception_ptr& pointer) { return *reinterpret_cast<const void* const*>(&pointer); }

void share(const std::exception_ptr& pointer) { run.shared_exceptions.push_back(object_of(pointer)); }

void give_up_reference(const void* object) {
  perform_beside(object, {.action = Action::update, .order = Order::acq_rel, .update = Update::add, .operand = 1});
}

// Copies of an exception share its text under a count that no engine sees, so here each gets a text of its own.
template <class Error>
void bind_copies(Bindings& bindings, std::initializer_list<std::string_view> constructors, const char* assignment) {
  static constexpr auto text_of = [](Error* to, const Error& from) {
    will_read(&from, sizeof from);
    will_write(to, sizeof *to);
    return from.Error::what();
  };
  bindings.add(constructors, [](Error* to, const Error& from) { new (to) Error(text_of(to, from)); });
  bindings.add(assignment, [](Error* to, const Error& from) { return &(*to = Error(text_of(to, from))); });
}

}  // namespace

void bind_exceptions(Bindings& bindings) {
  bindings.add("_ZSt17current_exceptionv", [](void* result) {
    will_write(result, sizeof(std::exception_ptr));
    const auto* current = new (result) std::exception_ptr(std::current_exception());
    share(*current);
    return current;
  });
  bindings.add("_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE", [](std::exception_ptr pointer) {
    share(pointer);
    std::rethrow_exception(pointer);
  });
  bindings.add("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv", [](std::exception_ptr* pointer) {
    if (*pointer) give_up_reference(object_of(*pointer));
    will_write(pointer, sizeof *pointer);
    _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(pointer);
  });
  bindings.add("__cxa_end_catch", [] {
    const void* object = run.shared_exceptions.empty() ? nullptr : object_of(std::current_exception());
    if (object != nullptr && std::ranges::count(run.shared_exceptions, object) != 0) give_up_reference(object);
    __cxxabiv1::__cxa_end_catch();
  });
  bind_copies<std::logic_error>(bindings, {"_ZNSt11logic_errorC1ERKS_", "_ZNSt11logic_errorC2ERKS_"},
                                "_ZNSt11logic_erroraSERKS_");
  bind_copies<std::runtime_error>(bindings, {"_ZNSt13runtime_errorC1ERKS_", "_ZNSt13runtime_errorC2ERKS_"},
                                  "_ZNSt13runtime_erroraSERKS_");
  bindings.add("__dynamic_cast", [](const void* object, const __cxxabiv1::__class_type_info* from,
                                    const __cxxabiv1::__class_type_info* to, std::ptrdiff_t hint) {
    will_read(object, sizeof(void*));
    will_read(dynamic_cast<const void*>(static_cast<const std::exception*>(object)), sizeof(void*));
    return __cxxabiv1::__dynamic_cast(object, from, to, hint);
  });
  // To terminate is a failure whatever the handler does, and no allocation fails.
  bindings.add({"_ZSt13set_terminatePFvvE", "_ZSt15set_new_handlerPFvvE"}, [] { return static_cast<void*>(nullptr); });
  bindings.add("__cxa_pure_virtual", [] { fail(FailureKind::crash, "a pure virtual function is called"); });
  bindings.add("__cxa_deleted_virtual", [] { fail(FailureKind::crash, "a deleted virtual function is called"); });
}

}  // namespace ordo::runtime

namespace __cxxabiv1 {

extern "C" void* __cxa_allocate_exception(std::size_t size) noexcept {
  return static_cast<char*>(ordo::runtime::allocate_with_header(size)) + ordo::runtime::header_size;
}
extern "C" void __cxa_free_exception(void* object) noexcept {
  ordo::runtime::free_with_header(static_cast<char*>(object) - ordo::runtime::header_size);
}
extern "C" __cxa_dependent_exception* __cxa_allocate_dependent_exception() noexcept {
  return static_cast<__cxa_dependent_exception*>(ordo::runtime::allocate_with_header(0));
}
extern "C" void __cxa_free_dependent_exception(__cxa_dependent_exception* exception) noexcept {
  ordo::runtime::free_with_header(exception);
}

}  // namespace __cxxabiv1
