// What an audit found, as plain data. Only report/ turns it into text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/result.h"

namespace ordo::audit {

enum class Status : std::uint8_t {
  right,       // It needs the order that it has.
  too_strong,  // A weaker order is verified, together with the rest of the advice.
  too_weak,    // The repair of a failing program strengthens it.
  unproven,    // A search was cut short, or the engine proves nothing.
};

constexpr std::string_view name(Status status) {
  constexpr std::array names{"right", "too-strong", "too-weak", "unproven"};
  return names[static_cast<int>(status)];
}

// What goes wrong with one order a step weaker and all others as advised: a failure, or else a pair that opens.
// Tokens carry the changed orders, so they replay on the source as it is written.
struct Evidence {
  Order weaker = Order::relaxed;
  std::size_t model = 0;  // Index in `Audit::models`.
  std::optional<Failure> failure;
  std::optional<LoadBufferingPair> pair;
  std::string replay_command;  // A whole command line for a shell.
};

// Replaces the text from `begin` up to `end`, which are in one file. They are equal for an insertion.
struct Edit {
  Position begin;
  Position end;
  std::string text;

  friend auto operator<=>(const Edit&, const Edit&) = default;
};

// How the machine code changes, such as "xchg -> mov". Empty where it stays the same.
struct Savings {
  std::string x86_64;
  std::string aarch64;
};

// One order that an execution reached.
struct Finding {
  Site site;          // The operation, and its order as written.
  Position position;  // Of the order where one is written, else of the operation.
  std::string variable;
  Status status = Status::unproven;
  std::optional<Order> needs;      // Nothing if unproven. For a fence, `relaxed` means remove it.
  std::vector<Evidence> evidence;  // One for each order that is a step weaker than `needs`.
  bool minimal = true;             // If not, the search of a step weaker was cut short, and has no evidence.
  Savings savings;
  std::vector<Edit> edits;  // Its part of the patch. Both orders of a compare-exchange may hold the same edit.
  std::string manual;       // Why the patch leaves this change out, such as "the order comes from `RELEASE`".
  bool shared = true;       // If not, no model uses the atomic from two threads, so the advice says little.
  bool consume_would_do = false;
  std::string waiver;  // The reason in the `ordo-waive:` comment that covers it.
};

// An order or atomic operation in an audited file that no execution reached.
struct Unreached {
  Position position;
  std::string waiver;
};

// A load-buffering pair that the program has as written.
struct OpenPair {
  LoadBufferingPair pair;
  std::size_t model = 0;
  std::string waiver;
};

// Something that `--strict` does not accept.
struct Objection {
  // One of too-strong, too-weak, unproven, unreached, load-buffering and bad-waiver.
  std::string rule;
  Position position;
  std::string message;
};

struct Model {
  std::string name;
  Result result;  // As written.
};

struct Audit {
  Verdict verdict = Verdict::error;  // The worst of the models as written.
  std::vector<Model> models;
  std::vector<Finding> sites;  // By file, line and column.
  std::vector<Unreached> unreached;
  std::vector<OpenPair> load_buffering;
  std::vector<Objection> objections;    // Waived findings are not among them.
  std::optional<Evidence> logic_fault;  // It fails even with every order seq_cst.
  std::vector<std::string> notes;       // Such as why some orders are unproven.
  std::string patch;                    // For `git apply`; only once the patched program is verified.
  std::uint64_t searches = 0;           // Besides those of the models as written.
  double seconds = 0;
};

}  // namespace ordo::audit
