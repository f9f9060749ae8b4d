// A hash of memory that is linear: the sum of each word times a weight that follows from its address. Changes can
// so be added up as they are made, and changes that are undone cancel.
#pragma once

#include <cstring>

#include "engine/mix.h"
#include "runtime/layout.h"

namespace ordo::runtime {

inline std::uint64_t weight(Address address) { return engine::mix(address, 0); }

// With `as_fresh`, of what the memory held before its first write.
inline __uint128_t fingerprint(Address address, std::size_t size, bool as_fresh = false) {
  __uint128_t sum = 0;
  for (const Address end = address + size; address < end; address = (address | 7) + 1) {
    const Address start = address & ~Address{7};
    std::uint64_t word = fresh_word;
    if (!as_fresh) std::memcpy(&word, pointer_to(start), sizeof word);
    word &= ~std::uint64_t{0} << 8 * (address - start);
    if (end - start < 8) word &= ~(~std::uint64_t{0} << 8 * (end - start));
    sum += __uint128_t{word} * weight(start);
  }
  return sum;
}

}  // namespace ordo::runtime
