// Reads any bytes as a source file and as a replay token, as the audit would.
//
// The first byte picks the language and a few tokens, each of which is taken for a site. Its edits must stay within the
// file and keep its lines, and a token that parses must mean the same once it is written again.
#include <algorithm>
#include <cstdint>
#include <set>
#include <string>

#include "audit/diff.h"
#include "audit/evidence_token.h"
#include "audit/origin.h"
#include "oracle.h"

namespace ordo::fuzz {
namespace {

constexpr int most_sites = 4;

void edit_from(const audit::SourceFile& file, int first) {
  audit::AtomicNames names;
  audit::collect_atomic_names(file, names);
  for (int token = first; token < std::min(file.size(), first + most_sites); ++token) {
    for (int operation = 0; operation <= static_cast<int>(SiteOperation::fence); ++operation) {
      const Site site{file.begin(token), static_cast<SiteOperation>(operation), Order::seq_cst};
      const audit::Origin origin = audit::find_origin(file, site, names, {});
      std::set<audit::Edit> edits;
      for (const audit::Edit& edit : audit::rewrite(file, site, origin, names, {{site, Order::relaxed}}).edits) {
        if (!audit::overlaps(edits, edit)) edits.insert(edit);
      }
      if (edits.empty()) continue;
      const std::string edited = audit::apply_edits(file, edits);
      expect(std::ranges::count(edited, '\n') == std::ranges::count(file.text(), '\n'), "edits keep the lines");
      expect(audit::unified_diff("a", file.text(), edited).empty() == (edited == file.text()), "a change has a diff");
    }
  }
}

}  // namespace
}  // namespace ordo::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ordo;
  const std::string text(data, data + size);
  if (size > 0) {
    const audit::SourceFile file("/a", text.substr(1), /*is_c=*/data[0] % 2 != 0);
    fuzz::edit_from(file, data[0] / 2 % (file.size() + 1));
  }
  if (const auto parts = audit::split_token(text)) {
    const auto again = audit::split_token(audit::join_token(*parts));
    fuzz::expect(again && again->token == parts->token && again->orders.size() <= parts->orders.size(),
                 "a token reads back");
  }
  return 0;
}
