// ordo's triple buffer beside the packed compare-exchange one, on a 64-byte value.
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <thread>

#include <ordo/triple_buffer.h>

#include "../../../models/packed_triple_buffer.h"
#include "measure.h"

namespace bench {
namespace {

struct Value {
  std::uint64_t words[8];
};

struct Ours {
  void write(const Value& value) { buffer.writer().write(value); }
  Value read() { return buffer.reader().read(); }
  ordo::TripleBuffer<Value> buffer;
};

using Packed = models::PackedTripleBuffer<Value>;

// Nanoseconds for each publish.
template <class Buffer>
double time_publishing(bool contended) {
  constexpr std::uint64_t count = 300'000;
  alignas(128) Buffer buffer;
  const auto read_until_last = [&] {
    for (Value value{}; value.words[0] != count;) {
      value = buffer.read();
      if (value.words[0] != value.words[7]) std::abort();
    }
  };
  std::atomic<bool> reading{!contended};
  std::jthread reader;
  if (contended) {
    reader = std::jthread([&] {
      reading = true;
      read_until_last();
    });
  }
  while (!reading) {
    // Yielding would let the reader start on this core.
  }

  const Clock::time_point start = Clock::now();
  for (std::uint64_t i = 1; i <= count; ++i) buffer.write({i, i, i, i, i, i, i, i});
  const double time = nanoseconds_since(start) / count;
  if (!contended) read_until_last();
  return time;
}

}  // namespace

void measure_hand_off(Targets& targets) {
  for (const bool contended : {false, true}) {
    Times ours, packed;
    for (int round = 0; round < 31; ++round) {
      ours.push_back(time_publishing<Ours>(contended));
      packed.push_back(time_publishing<Packed>(contended));
    }
    std::printf("\ntriple buffer, %s (ns per publish)\n  ordo %.1f | packed %.1f\n",
                contended ? "both threads flat out" : "alone", median(ours), median(packed));
    targets.ratio("ordo / packed compare-exchange", speed_ratio(ours, packed), contended ? 1 : 2);
  }
}

}  // namespace bench
