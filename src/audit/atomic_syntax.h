// Recognises atomic calls, orders and declarations among a file's tokens.
//
// There are no types here, so this can be wrong. It never decides what an order needs, only where to report and
// edit it, and a patch is compiled and verified before anyone sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "audit/source_file.h"

namespace ordo::audit {

struct AtomicCall {
  int name = 0;
  int close = 0;                                  // Its `)`.
  SiteOperation operation = SiteOperation::load;  // `exchange_success` for a compare-exchange.
  bool is_member = false;
  std::vector<Span> orders;  // The arguments that give orders; none if they are implicit.
};

// What an atomic holds. A type that is known only by an alias or a template's parameter is `other`.
enum class Value : std::uint8_t { wide_integer, narrow_integer, pointer, other };

// What holds for every declaration of a name.
struct Declaration {
  Value value = Value::other;
  bool is_single = true;  // One atomic: not an array of them, a container or a pointer.
};
using AtomicNames = std::map<std::string, Declaration, std::less<>>;

// The call that `name` begins, if it is spelled as an atomic member function, free function or builtin.
std::optional<AtomicCall> call_at(const SourceFile& file, int name);

// The last name in the call's object, as `top` in `stack->top.load()`. Empty if there is none.
std::string_view object_name(const SourceFile& file, const AtomicCall& call);

// The order that `span` names outright, as in `std::memory_order::acquire` or `__ATOMIC_ACQUIRE`.
std::optional<Order> literal_order(const SourceFile& file, Span span);

// The order that `call` gives `operation`, unless that comes from a macro, constant or parameter.
std::optional<Order> written_order(const SourceFile& file, const AtomicCall& call, SiteOperation operation);

// The argument that gives `operation` its order.
std::optional<Span> order_argument(const AtomicCall& call, SiteOperation operation);

// `order` in the spelling of `literal`, qualifiers included.
std::string respell(const SourceFile& file, Span literal, Order order);

// `order` in the spelling of the standard order that is nearest to `token`.
std::string spell_near(const SourceFile& file, int token, Order order);

// The name that ends at `last`, with its qualifiers.
Span qualified_name(const SourceFile& file, int last);

// The token after the expression that begins at `first`: a comma, a semicolon or an unpaired bracket.
int end_of_expression(const SourceFile& file, int first);

void collect_atomic_names(const SourceFile& file, AtomicNames& names);

}  // namespace ordo::audit
