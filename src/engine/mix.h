// The hash of two words, for fingerprints that are computed too often for a general hash function.
#pragma once

#include <cstdint>

namespace ordo::engine {

// Two rounds of a folded 128-bit multiplication, so that sums of hashes do not cancel either.
inline std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  const auto fold = [](std::uint64_t word, std::uint64_t factor) {
    const __uint128_t product = __uint128_t{word} * factor;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  };
  return fold(fold(first ^ 0x243f6a8885a308d3, 0x9e3779b97f4a7c15) ^ second, 0xd6e8feb86659fd93);
}

}  // namespace ordo::engine
