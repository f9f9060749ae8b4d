// Replay tokens that carry changed orders, so that an audit's evidence replays on the source as it is written.
//
// Such a token is `TOKEN@FILE:LINE.COLUMN.OWN:...@FILE:...`, with a digit each for the operation, its written order
// and its new order. Files are relative to the working directory and percent-encoded.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/audit.h"
#include "runtime/search.h"

namespace ordo::audit {

struct TokenWithOrders {
  std::string token;
  Orders orders;
};

std::string join_token(const TokenWithOrders& parts);

// A plain token comes back as it is, with no orders. Nothing if the orders are malformed.
std::optional<TokenWithOrders> split_token(std::string_view text);

// Adds to the evidence's token those of `orders` that its execution `reached`.
void attach_orders(Evidence& evidence, const Orders& orders, const std::vector<ReachedSite>& reached);

}  // namespace ordo::audit
