// A small callable held by value, without its type: a function and three words. It is copied as bytes.
#pragma once

#include <cstddef>
#include <functional>
#include <new>
#include <type_traits>
#include <utility>

namespace ordo::detail {

class Job {
 public:
  // Any other callable is kept elsewhere, and the job holds a pointer to it.
  template <class Callable>
  static constexpr bool fits = sizeof(Callable) <= 3 * sizeof(void*) && alignof(Callable) <= alignof(void*) &&
                               std::is_trivially_copyable_v<Callable>;

  template <class Source, class Callable = std::decay_t<Source>>
    requires fits<Callable>
  Job(std::in_place_t, Source&& source)
      : call_([](void* bytes) { static_cast<void>(std::invoke(*std::launder(static_cast<Callable*>(bytes)))); }) {
    ::new (static_cast<void*>(bytes_)) Callable(std::forward<Source>(source));
  }

  void operator()() { call_(bytes_); }

 private:
  void (*call_)(void*);
  alignas(void*) std::byte bytes_[3 * sizeof(void*)];
};

}  // namespace ordo::detail
