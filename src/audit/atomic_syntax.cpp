// The spellings of <atomic>, <stdatomic.h> and the compilers' builtins.
#include "audit/atomic_syntax.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <iterator>
#include <string_view>

#include "audit/lattice.h"

namespace ordo::audit {
namespace {

constexpr int longest_type = 64;  // In tokens; it bounds the look-ahead, which keeps a scan linear.

struct Signature {
  std::string_view name;
  SiteOperation operation;
  std::size_t values;  // Arguments of the member function before its orders.
};

std::optional<Signature> signature_of(std::string_view name) {
  using enum SiteOperation;
  static constexpr std::array<Signature, 11> signatures{{
      {"load", load, 0},
      {"test", load, 0},
      {"wait", load, 1},
      {"store", store, 1},
      {"clear", store, 0},
      {"exchange", update, 1},
      {"test_and_set", update, 0},
      {"compare_exchange", exchange_success, 2},
      {"compare_exchange_weak", exchange_success, 2},
      {"compare_exchange_strong", exchange_success, 2},
      {"thread_fence", fence, 0},
  }};
  const auto found = std::ranges::find(signatures, name, &Signature::name);
  if (found != signatures.end()) return *found;
  for (const std::string arithmetic : {"add", "sub", "and", "or", "xor", "nand", "min", "max"}) {
    if (name == "fetch_" + arithmetic || name == arithmetic + "_fetch") return Signature{name, update, 1};
  }
  return std::nullopt;
}

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  return text.starts_with(prefix) && (text.remove_prefix(prefix.size()), true);
}

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  return text.ends_with(suffix) && (text.remove_suffix(suffix.size()), true);
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

int angle_change(const SourceFile& file, int token) {
  return file.is(token, "<") - file.is(token, ">") - 2 * file.is(token, ">>");
}

// The `>` of a template's arguments, if `open` is plainly their `<`; otherwise `open`.
int skip_template_arguments(const SourceFile& file, int open) {
  if (!file.is(open, "<") || !file.is_identifier(open - 1)) return open;
  int depth = 0;
  for (int token = open; token < open + longest_type && !file.is(token, "; ) ] } && || ?"); ++token) {
    token = std::max(token, file.partner(token));
    depth += angle_change(file, token);
    if (depth <= 0) return file.is(token + 1, "( { :: , )") ? token : open;
  }
  return open;
}

bool has_using_enum(const SourceFile& file) {
  return std::ranges::any_of(file.occurrences("enum"), [&](int token) {
    return file.is(token - 1, "using") && (file.is(token + 1, "memory_order") || file.is(token + 3, "memory_order"));
  });
}

// Whether another argument could be spelled like the one that ends at `last`.
bool is_standard_argument(const SourceFile& file, int last) {
  const Span span = qualified_name(file, last);
  return file.is(last + 1, ", )") && literal_order(file, span) &&
         (span.first == last || file.is(span.first + file.is(span.first, "::"), "std memory_order"));
}

// `type` runs from the word `atomic` to the declared name.
Value value_of(const SourceFile& file, Span type) {
  constexpr std::string_view wide =
      " int uint long ulong llong ullong signed unsigned size_t ssize_t ptrdiff_t intptr_t uintptr_t ";
  std::optional<Value> value;
  for (int token = type.first; token <= type.last && !file.is(token, "> >> )"); ++token) {
    if (file.is(token, "*") && file.is(token + 1, "> >> )")) return Value::pointer;
    if (!file.is_identifier(token) || file.is(token, "atomic atomic_ref _Atomic std const volatile")) continue;
    std::string_view word = file[token];
    strip_prefix(word, "atomic_");
    const bool is_sized = word.starts_with("int") || word.starts_with("uint");
    Value own = Value::other;
    if (word.ends_with("char") || word.ends_with("short") || (is_sized && word.ends_with("_t")))
      own = Value::narrow_integer;
    if (wide.find(" " + std::string(word) + " ") != wide.npos ||
        (is_sized && (word.ends_with("32_t") || word.ends_with("64_t")))) {
      own = Value::wide_integer;
    }
    value = std::max(value.value_or(own), own);
  }
  return value.value_or(Value::other);
}

Value common_value(Value a, Value b) {
  return a == b || std::max(a, b) == Value::narrow_integer ? std::max(a, b) : Value::other;
}

bool names_atomic_type(const SourceFile& file, int token) {
  const std::string_view word = file[token];
  if (word == "_Atomic") return true;
  return (word == "atomic" || word.starts_with("atomic_")) && !file.is(token + 1, "(");
}

}  // namespace

Span qualified_name(const SourceFile& file, int last) {
  int first = last;
  while (file.is(first - 1, "::")) {
    if (!file.is_identifier(first - 2)) return {first - 1, last};
    first -= 2;
  }
  return {first, last};
}

int end_of_expression(const SourceFile& file, int first) {
  int token = first;
  while (token < file.size() && !file.is(token, ", ; ) ] }")) {
    token = std::max(skip_template_arguments(file, token), file.partner(token)) + 1;
  }
  return token;
}

std::optional<AtomicCall> call_at(const SourceFile& file, int name) {
  if (!file.is_identifier(name) || !file.is(name + 1, "(") || file.partner(name + 1) < 0) return std::nullopt;
  AtomicCall call;
  call.name = name;
  call.close = file.partner(name + 1);
  call.is_member = file.is(name - 1, ". ->");
  std::string_view base = file[name];
  const bool is_builtin = strip_prefix(base, "__atomic_") || strip_prefix(base, "__c11_atomic_");
  const bool is_function = strip_prefix(base, "atomic_flag_") || strip_prefix(base, "atomic_");
  if (call.is_member == (is_builtin || is_function)) return std::nullopt;
  const bool is_explicit = is_function && strip_suffix(base, "_explicit");
  if (is_builtin) strip_suffix(base, "_n");
  const std::optional<Signature> signature = signature_of(base);
  if (!signature) return std::nullopt;
  call.operation = signature->operation;

  std::vector<Span> arguments;
  for (int first = name + 2; first < call.close;) {
    const int end = std::min(end_of_expression(file, first), call.close);
    if (end == first) return std::nullopt;
    arguments.push_back({first, end - 1});
    first = end + 1;
  }
  const std::size_t most = is_exchange(call.operation) ? 2 : 1;
  std::size_t orders = is_builtin || is_explicit || call.operation == SiteOperation::fence ? most : 0;
  if (call.is_member) orders = arguments.size() - std::min(signature->values, arguments.size());
  if (orders > most || orders > arguments.size()) return std::nullopt;
  call.orders.assign(arguments.end() - static_cast<std::ptrdiff_t>(orders), arguments.end());
  return call;
}

std::string_view object_name(const SourceFile& file, const AtomicCall& call) {
  if (call.operation == SiteOperation::fence) return {};
  int last = call.is_member ? call.name - 2 : end_of_expression(file, call.name + 2) - 1;
  while (file.is(last, "]") && file.partner(last) >= 0) last = file.partner(last) - 1;
  return file.is_identifier(last) ? file[last] : std::string_view();
}

std::optional<Order> literal_order(const SourceFile& file, Span span) {
  if (qualified_name(file, span.last).first != span.first) return std::nullopt;
  std::string_view word = file[span.last];
  const bool is_builtin = strip_prefix(word, "__ATOMIC_");
  const bool is_standard = strip_prefix(word, "memory_order_") || file.is(span.last - 2, "memory_order");
  for (int number = 0; number <= static_cast<int>(Order::seq_cst); ++number) {
    const auto order = static_cast<Order>(number);
    if (is_builtin ? word != upper_case(name(order)) : word != name(order)) continue;
    if (is_builtin || is_standard || (span.first == span.last && has_using_enum(file))) return order;
  }
  return std::nullopt;
}

std::optional<Span> order_argument(const AtomicCall& call, SiteOperation operation) {
  if (call.orders.empty()) return std::nullopt;
  return operation == SiteOperation::exchange_failure ? call.orders.back() : call.orders.front();
}

std::optional<Order> written_order(const SourceFile& file, const AtomicCall& call, SiteOperation operation) {
  const std::optional<Span> argument = order_argument(call, operation);
  if (!argument) return Order::seq_cst;
  const std::optional<Order> order = literal_order(file, *argument);
  const bool is_implied = operation == SiteOperation::exchange_failure && call.orders.size() == 1;
  return order && is_implied ? implied_failure_order(*order) : order;
}

std::string respell(const SourceFile& file, Span literal, Order order) {
  std::string text;
  if (file.qualifies_orders() && file[literal.first].starts_with("memory_order_")) text = "std::";
  for (int token = literal.first; token < literal.last; ++token) text += file[token];
  if (file[literal.last].starts_with("__ATOMIC_")) return text + "__ATOMIC_" + upper_case(name(order));
  if (file[literal.last].starts_with("memory_order_")) text += "memory_order_";
  return text + std::string(name(order));
}

std::string spell_near(const SourceFile& file, int token, Order order) {
  const std::string plain = "memory_order_" + std::string(name(order));
  if (file.qualifies_orders()) return "std::" + plain;
  std::optional<int> nearest;
  const auto distance = [&](int other) { return std::pair(std::abs(other - token), other); };
  const auto consider = [&](auto first, auto last) {
    const auto found = std::find_if(first, last, [&](int other) { return is_standard_argument(file, other); });
    if (found != last && (!nearest || distance(*found) < distance(*nearest))) nearest = *found;
  };
  for (int number = 0; number <= static_cast<int>(Order::seq_cst); ++number) {
    for (const std::string prefix : {"memory_order_", ""}) {
      const std::vector<int>& uses = file.occurrences(prefix + std::string(name(static_cast<Order>(number))));
      const auto next = std::ranges::upper_bound(uses, token);
      consider(next, uses.end());
      consider(std::make_reverse_iterator(next), uses.rend());
    }
  }
  if (nearest) return respell(file, qualified_name(file, *nearest), order);
  const auto opens_std = [&](int other) {
    return other < token && file.is(other + 1, "std") && file.is(other + 2, ";");
  };
  return file.is_c() || std::ranges::any_of(file.occurrences("namespace"), opens_std) ? plain : "std::" + plain;
}

void collect_atomic_names(const SourceFile& file, AtomicNames& names) {
  const auto is_declarator = [&](int token) {
    return file.is_identifier(token) && file.is(token + 1, "; , = { ( [ )");
  };
  for (int type = 0; type < file.size(); ++type) {
    if (!names_atomic_type(file, type)) continue;
    int token = type + 1;
    int depth = 0;
    for (; token < type + longest_type && !file.is(token, "; = { ) ."); ++token) {
      if (depth <= 0 && is_declarator(token)) break;
      depth += angle_change(file, token);
      token = std::max(token, file.partner(token));
    }
    const Value value = value_of(file, {type, token - 1});
    for (; is_declarator(token); ++token) {
      const bool is_single = depth == 0 && !file.is(token - 1, "*") && !file.is(token + 1, "[");
      Declaration& declared = names.emplace(file[token], Declaration{value, is_single}).first->second;
      declared.value = common_value(declared.value, value);
      if (file.is(token + 1, "(") && !file.is(file.partner(token + 1) + 1, ",")) break;
      token = end_of_expression(file, token);
      if (!file.is(token, ",")) break;
    }
  }
}

}  // namespace ordo::audit
