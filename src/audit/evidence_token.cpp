// Writes and reads the orders in a token.
#include "audit/evidence_token.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <filesystem>

#include "audit/lattice.h"

namespace ordo::audit {
namespace {

namespace fs = std::filesystem;

std::string encode(const std::string& path) {
  std::string text;
  for (const unsigned char byte : fs::path(path).lexically_proximate(fs::current_path()).string()) {
    const bool is_plain =
        std::isalnum(byte) || std::string_view("/._-").find(static_cast<char>(byte)) != std::string_view::npos;
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return text;
}

bool take(std::string_view& text, char wanted) { return text.starts_with(wanted) && (text.remove_prefix(1), true); }

bool take_number(std::string_view& text, int& number, std::size_t most_digits, int base = 10) {
  const std::string_view digits = text.substr(0, most_digits);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  text.remove_prefix(end - digits.data());
  return error == std::errc() && number >= 0;
}

template <typename Enum>
bool take_digit(std::string_view& text, Enum& value, Enum last) {
  int number = 0;
  if (!take_number(text, number, 1) || number > static_cast<int>(last)) return false;
  value = static_cast<Enum>(number);
  return true;
}

bool take_file(std::string_view& text, std::string& file) {
  std::string relative;
  while (!text.empty() && !text.starts_with(':')) {
    int byte = text.front();
    text.remove_prefix(1);
    if (byte == '%' && !take_number(text, byte, 2, 16)) return false;
    relative += static_cast<char>(byte);
  }
  file = (fs::current_path() / relative).lexically_normal();
  return !text.empty();
}

}  // namespace

std::string join_token(const TokenWithOrders& parts) {
  std::string text = parts.token;
  const std::string* file = nullptr;
  for (const auto& [site, order] : parts.orders) {
    if (!file || *file != site.position.file) text += '@' + encode(site.position.file);
    file = &site.position.file;
    text += fmt::format(":{}.{}.{}{}{}", site.position.line, site.position.column, static_cast<int>(site.operation),
                        static_cast<int>(site.order), static_cast<int>(order));
  }
  return text;
}

std::optional<TokenWithOrders> split_token(std::string_view text) {
  TokenWithOrders parts{std::string(text.substr(0, text.find('@'))), {}};
  text.remove_prefix(parts.token.size());
  for (Site site; !text.empty();) {
    if (take(text, '@') && !take_file(text, site.position.file)) return std::nullopt;
    Order order{};
    if (!take(text, ':') || !take_number(text, site.position.line, 9) || !take(text, '.') ||
        !take_number(text, site.position.column, 9) || !take(text, '.') ||
        !take_digit(text, site.operation, SiteOperation::fence) || !take_digit(text, site.order, Order::seq_cst) ||
        !take_digit(text, order, Order::seq_cst)) {
      return std::nullopt;
    }
    parts.orders[site] = order;
  }
  return parts;
}

void attach_orders(Evidence& evidence, const Orders& orders, const std::vector<ReachedSite>& reached) {
  std::string& token = evidence.failure ? evidence.failure->token : evidence.pair->token;
  TokenWithOrders parts{token, {}};
  for (const ReachedSite& one : reached) {
    if (const Order order = order_of(one.site, orders); order != one.site.order) parts.orders[one.site] = order;
  }
  token = join_token(parts);
}

}  // namespace ordo::audit
