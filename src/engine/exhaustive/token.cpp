#include "engine/exhaustive/token.h"

#include <charconv>
#include <map>

namespace ordo::engine {

namespace {

constexpr int base = 36;
constexpr std::size_t max_moves = 1 << 24;

void append_number(std::string& text, char separator, std::uint64_t number) {
  char digits[16];
  if (!text.empty()) text += separator;
  text.append(digits, std::to_chars(digits, std::end(digits), number, base).ptr);
}

bool take(std::string_view& text, char separator) {
  const bool found = text.starts_with(separator);
  text.remove_prefix(found);
  return found;
}

bool take_number(std::string_view& text, auto& into) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), into, base);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

}  // namespace

std::string make_token(const Graph& graph) {
  std::vector<Move> moves;
  std::map<int, std::uint32_t> writes;
  for (EventId id = 0; id < graph.size(); ++id) {
    const Event& event = graph[id];
    if (event.kind == Kind::other && event.operation.action != Action::covered)
      moves.push_back({event.thread, event.choice});
    if (event.kind == Kind::write) moves.push_back({event.thread, ++writes[event.location] - event.choice});
    if (event.kind == Kind::read) {
      moves.push_back({event.thread, 2 * (writes[event.location] - event.choice) + event.spurious});
    }
  }

  std::string token;
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    ++count;
    if (moves[i].detour == 0 && i + 1 < moves.size() && moves[i + 1].thread == moves[i].thread) continue;
    append_number(token, '-', moves[i].thread);
    append_number(token, '.', count);
    if (moves[i].detour != 0) append_number(token, '.', moves[i].detour);
    count = 0;
  }
  return token.empty() ? "0.0" : token;
}

std::optional<std::vector<Move>> parse_token(std::string_view token) {
  std::vector<Move> moves;
  do {
    Move last;
    std::uint32_t count = 0;
    if (!take_number(token, last.thread) || !take(token, '.') || !take_number(token, count)) return {};
    if (take(token, '.') && !take_number(token, last.detour)) return {};
    if (last.thread >= max_threads || moves.size() + count > max_moves) return {};
    moves.resize(moves.size() + count, {last.thread, 0});
    if (count != 0) moves.back() = last;
  } while (take(token, '-'));
  if (!token.empty()) return {};
  return moves;
}

std::string allowance_prefix(const Allowance& allowance) {
  if (allowance == Allowance()) return "";
  std::string text = "a";
  append_number(text, '.', 4 * allowance.rounds + 2 * allowance.keeps_a_round + allowance.loud_stores);
  append_number(text, '.', allowance.loud_locks);
  append_number(text, '.', allowance.loud_echoes);
  return text + '-';
}

Allowance take_allowance(std::string_view& token) {
  std::string_view rest = token;
  const auto field = [&](auto& into) { return take(rest, '.') && take_number(rest, into); };
  Allowance allowance;
  std::uint8_t packed = 0;
  if (!take(rest, 'a') || !field(packed) || !field(allowance.loud_locks) || !field(allowance.loud_echoes) ||
      !take(rest, '-')) {
    return {};
  }
  token = rest;
  allowance.rounds = packed / 4;
  allowance.keeps_a_round = (packed & 2) != 0;
  allowance.loud_stores = (packed & 1) != 0;
  return allowance;
}

}  // namespace ordo::engine
