// The two facts about the processor that the primitives need.
#pragma once

#include <cstddef>

namespace ordo::detail {

// Data that different threads write is kept this far apart. std::hardware_destructive_interference_size is not used
// because it varies with compiler flags, and would change the layout of these types with them.
inline constexpr std::size_t cache_line = 64;

// One round of a busy wait.
inline void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ __volatile__("yield");
#endif
}

}  // namespace ordo::detail
