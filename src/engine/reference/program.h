// Small concurrent programs as data, so that an engine can be tested without a compile for each.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/order.h"

namespace ordo::reference {

enum class Code : std::uint8_t {
  load,
  store,
  add,
  exchange,
  compare_exchange,       // From `expected` to `value`.
  weak_compare_exchange,  // The same, and may fail for no reason.
  fence,
  lock,  // `location` is a mutex of its own.
  unlock,
  skip_if,  // Skips the next `value` instructions if the last value read is `expected`.
  read_plain,
  write_plain,
  // Loops.
  await,         // Loads until the value is not `expected`.
  spin_lock,     // Exchanges with 1 until it reads something else.
  retry,         // Loads, then compare-exchanges what it loaded for that plus `value`, until that succeeds.
  await_match,   // Loads `location` and then location `expected`, until the two are equal.
  await_locked,  // Locks mutex `location` and unlocks it, until some thread has unlocked it with a `value` of 1.
};

struct Instruction {
  Code code = Code::load;
  int location = 0;
  Order order = Order::relaxed;
  int value = 0;
  int expected = 0;
  Order failure_order = Order::relaxed;
};

using Program = std::vector<std::vector<Instruction>>;

// All that a program can do. An execution is named by what each read saw and where from, failed rounds of loops aside.
struct Behaviour {
  std::map<std::string, int> executions;  // With the number of modification orders that each has.
  bool races = false;
  bool gets_stuck = false;

  friend bool operator==(const Behaviour&, const Behaviour&) = default;
};

// `below(n)` gives a number from 0 to n - 1.
Program generate(const std::function<int(int)>& below);
std::string describe(const Program& program);
std::string describe(const Behaviour& behaviour);

// By trying every interleaving and every choice against the axioms.
Behaviour enumerate(const Program& program);
// By the exhaustive engine, as `shards` separate searches.
Behaviour explore(const Program& program, int shards = 1);
// The execution that the engine makes of a token, if it makes a complete one.
std::optional<std::string> replay(const Program& program, std::string_view token);

}  // namespace ordo::reference
