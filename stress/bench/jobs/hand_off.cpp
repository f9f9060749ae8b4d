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

struct OursInPlace : Ours {
  void write(const Value& value) {
    buffer.writer().value() = value;
    buffer.writer().publish();
  }
};

using Packed = models::PackedTripleBuffer<Value>;

// Nanoseconds, one figure for each round.
struct Costs {
  Times publish;
  Times new_value;  // Between two reads that differ.
};

template <class Buffer>
[[gnu::noinline]] void time_publishing(bool contended, Costs& costs) {
  constexpr std::uint64_t count = 300'000;
  alignas(128) Buffer buffer;
  std::uint64_t new_values = 0;
  const auto read_until_last = [&] {
    std::uint64_t changes = 0;
    for (std::uint64_t seen = 0; seen != count;) {
      const Value value = buffer.read();
      if (value.words[0] != value.words[7]) std::abort();
      changes += value.words[0] != seen;
      seen = value.words[0];
    }
    new_values = changes;
  };
  std::atomic<bool> reading{!contended};
  std::thread reader;
  if (contended) {
    reader = std::thread([&] {
      reading = true;
      read_until_last();
    });
  }
  while (!reading) {
    // Yielding would let the reader start on this core.
  }

  const Clock::time_point start = Clock::now();
  for (std::uint64_t i = 1; i <= count; ++i) buffer.write({i, i, i, i, i, i, i, i});
  const double time = nanoseconds_since(start);
  contended ? reader.join() : read_until_last();
  costs.publish.push_back(time / count);
  costs.new_value.push_back(time / static_cast<double>(new_values));
}

}  // namespace

void measure_hand_off(Targets& targets) {
  for (const bool contended : {false, true}) {
    Costs ours, in_place, packed;
    for (int round = 0; round < 31; ++round) {
      time_publishing<Ours>(contended, ours);
      time_publishing<OursInPlace>(contended, in_place);
      time_publishing<Packed>(contended, packed);
    }
    const auto compare = [&](const char* title, Times Costs::* times, double goal) {
      std::printf("\ntriple buffer, %s\n  ordo write %.1f | ordo value, publish %.1f | packed %.1f\n", title,
                  median(ours.*times), median(in_place.*times), median(packed.*times));
      targets.ratio("ordo write / packed compare-exchange", speed_ratio(ours.*times, packed.*times), goal);
      targets.ratio("ordo value, publish / packed compare-exchange", speed_ratio(in_place.*times, packed.*times), 0);
    };
    if (contended) {
      compare("both threads flat out (ns per publish)", &Costs::publish, 1);
      compare("both threads flat out (ns per new value that the reader gets)", &Costs::new_value, 0);
    } else {
      compare("alone (ns per publish)", &Costs::publish, 2);
    }
  }
}

}  // namespace bench
