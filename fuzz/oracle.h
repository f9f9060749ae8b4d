// How a fuzzer reports that its oracle disagrees.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

namespace ordo::fuzz {

/// Aborts, which makes libFuzzer save the input, unless the claim holds.
inline void expect(bool holds, const std::string& claim) {
  if (holds) return;
  std::fprintf(stderr, "oracle failed: %s\n", claim.c_str());
  std::abort();
}

}  // namespace ordo::fuzz
