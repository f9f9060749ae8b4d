// Matches sites to calls and edits their orders. Operators are left to operator_rewrite.cpp.
#include "audit/origin.h"

#include <algorithm>

#include "audit/lattice.h"
#include "audit/operator_rewrite.h"
#include "audit/statements.h"

namespace ordo::audit {
namespace {

bool could_be(const SourceFile& file, const AtomicCall& call, const Site& site) {
  return call.operation == site.operation || (is_exchange(call.operation) && is_exchange(site.operation))
             ? written_order(file, call, site.operation).value_or(site.order) == site.order
             : false;
}

bool is_invoked(const SourceFile& file, int token) { return file.is_identifier(token) && file.is(token + 1, "("); }

// The position of `std::atomic_load(&x)` is that of its qualifier.
int past_qualifiers(const SourceFile& file, int token) {
  token += file.is(token, "::");
  while (file.is_identifier(token) && file.is(token + 1, "::")) token += 2;
  return token;
}

bool looks_like_macro(const SourceFile& file, int token, const AtomicNames& names) {
  if (!file.is_identifier(token) || names.contains(file[token])) return false;
  if (is_invoked(file, token)) return !file.is(file.partner(token + 1) + 1, ". -> [");
  return file[token].size() > 1 && file[token].find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
}

std::string comes_from(std::string_view text) {
  return "the order comes from `" + std::string(text.substr(0, text.find_first_of("\r\n"))) + "`";
}

void add_arguments(const SourceFile& file, const AtomicCall& call, const std::vector<Order>& orders, Rewrite& out) {
  if (!call.is_member)
    out.edits.push_back(file.replace({call.name, call.name}, std::string(file[call.name]) + "_explicit"));
  std::string text;
  for (const Order order : orders) {
    if (!text.empty() || call.close > call.name + 2) text += ", ";
    text += spell_near(file, call.name, order);
  }
  // On a line of its own, the `)` stays alone.
  if (file.begin(call.close).line == file.end(call.close - 1).line) {
    out.edits.push_back(file.replace({call.close, call.close}, text + ")"));
  } else {
    out.edits.push_back(file.insert_after(call.close - 1, text));
  }
}

void rewrite_call(const SourceFile& file, const Site& site, const AtomicCall& call, const Orders& wanted,
                  Rewrite& out) {
  const std::optional<Span> argument = order_argument(call, site.operation);
  if (!written_order(file, call, site.operation)) {
    out.manual = comes_from(file.text(*argument));
    return;
  }
  const auto wanted_for = [&](SiteOperation operation) {
    return order_of({site.position, operation, *written_order(file, call, operation)}, wanted);
  };
  std::vector<Order> orders{wanted_for(site.operation)};
  if (is_exchange(site.operation) && call.orders.size() < 2) {
    orders = {wanted_for(SiteOperation::exchange_success), wanted_for(SiteOperation::exchange_failure)};
    if (call.is_member && orders[1] == implied_failure_order(orders[0])) orders.pop_back();
  }
  if (!argument) return add_arguments(file, call, orders, out);
  if (site.operation == SiteOperation::fence && orders[0] == Order::relaxed) {
    const std::vector<Edit> deletion = delete_statement(file, {qualified_name(file, call.name).first, call.close});
    out.edits.insert(out.edits.end(), deletion.begin(), deletion.end());
    if (!deletion.empty()) return;
  }
  // Qualifiers stay as they are laid out, which may be over several lines.
  const Span word{argument->last, argument->last};
  std::string text = respell(file, *argument, orders[0]);
  if (argument->first != argument->last) text.erase(0, text.rfind(':') + 1);
  if (orders.size() == 2) text += ", " + respell(file, *argument, orders[1]);
  out.edits.push_back(file.replace(word, text));
}

}  // namespace

std::vector<AtomicCall> calls_under(const SourceFile& file, const Position& position, const std::set<Position>& taken) {
  std::vector<AtomicCall> calls;
  const int token = past_qualifiers(file, file.token_at(position).value_or(-1));
  if (!is_invoked(file, token)) return calls;
  const int last = file.is(token - 1, ". ->") ? token : file.partner(token + 1);
  for (int name = token; name <= last; ++name) {
    const std::optional<AtomicCall> call = call_at(file, name);
    if (call && (name == token || !taken.contains(file.begin(name)))) calls.push_back(*call);
  }
  return calls;
}

Origin find_origin(const SourceFile& file, const Site& site, const AtomicNames& names,
                   const std::set<Position>& taken) {
  Origin origin{site.position, {}, {}};
  const std::optional<int> token = file.token_at(site.position);
  if (!token) return origin;
  origin.calls = calls_under(file, site.position, taken);
  std::erase_if(origin.calls, [&](const AtomicCall& call) { return !could_be(file, call, site); });
  if (!origin.calls.empty()) {
    const std::optional<Span> argument = order_argument(origin.calls.front(), site.operation);
    origin.position = file.begin(argument ? argument->first : origin.calls.front().name);
  }
  if (site.order != Order::seq_cst) return origin;
  const int name = past_qualifiers(file, *token);
  const bool is_own_call = !origin.calls.empty() && origin.calls.front().name == name;
  if (origin.calls.empty() && !looks_like_macro(file, name, names)) {
    origin.operators = {*token};
  } else if (is_invoked(file, name) && !is_own_call) {
    origin.operators = operators_within(file, {name + 2, file.partner(name + 1) - 1}, site.operation, names);
  }
  return origin;
}

Rewrite rewrite(const SourceFile& file, const Site& site, const Origin& origin, const AtomicNames& names,
                const Orders& wanted) {
  Rewrite out;
  for (const AtomicCall& call : origin.calls) rewrite_call(file, site, call, wanted, out);
  for (const int token : origin.operators) {
    const std::vector<Edit> edits = rewrite_operator(file, token, site.operation, order_of(site, wanted), names);
    if (edits.empty()) out.manual = "no call that takes an order can simply replace this expression";
    out.edits.insert(out.edits.end(), edits.begin(), edits.end());
  }
  if (out.edits.empty() && out.manual.empty()) {
    const std::optional<int> token = file.token_at(site.position);
    out.manual = token ? "the operation is hidden in `" + std::string(file[*token]) + "`"
                       : "the operation was not found at its position";
  }
  const auto spans_lines = [](const Edit& edit) { return edit.begin.line != edit.end.line; };
  if (std::ranges::any_of(out.edits, spans_lines)) out.manual = "a word of it is split over two lines";
  if (!out.manual.empty()) out.edits.clear();
  return out;
}

}  // namespace ordo::audit
