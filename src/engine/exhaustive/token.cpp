#include "engine/exhaustive/token.h"

#include <charconv>
#include <map>

namespace ordo::engine {

namespace {

constexpr int base = 36;
constexpr std::size_t max_moves = 1 << 24;

void append_number(std::string& text, char separator, std::uint32_t number) {
  char digits[8];
  if (!text.empty()) text += separator;
  text.append(digits, std::to_chars(digits, std::end(digits), number, base).ptr);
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
  const auto take = [&](char separator) {
    const bool found = token.starts_with(separator);
    token.remove_prefix(found);
    return found;
  };
  const auto number = [&](auto& into) {
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), into, base);
    token.remove_prefix(end - token.data());
    return error == std::errc();
  };

  std::vector<Move> moves;
  do {
    Move last;
    std::uint32_t count = 0;
    if (!number(last.thread) || !take('.') || !number(count) || (take('.') && !number(last.detour))) return {};
    if (last.thread >= max_threads || moves.size() + count > max_moves) return {};
    moves.resize(moves.size() + count, {last.thread, 0});
    if (count != 0) moves.back() = last;
  } while (take('-'));
  if (!token.empty()) return {};
  return moves;
}

}  // namespace ordo::engine
