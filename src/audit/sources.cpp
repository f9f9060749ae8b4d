// Lexes the audited files.
#include "audit/sources.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ordo::audit {

Sources::Sources(const Texts& texts, const std::function<bool(const std::string&)>& is_c, std::set<Position> compiled)
    : operations(std::move(compiled)) {
  for (const auto& [path, text] : texts) {
    collect_atomic_names(files.try_emplace(path, path, text, is_c(path)).first->second, names);
  }
}

void Sources::locate(std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    const auto file = files.find(finding.site.position.file);
    if (file == files.end()) continue;
    const Origin& origin = origins[finding.site] = find_origin(file->second, finding.site, names, operations);
    finding.position = origin.position;
    // The engine names an atomic after its address in one model; the text's name for it suits them all.
    const std::string_view written = origin.calls.empty() ? "" : object_name(file->second, origin.calls.front());
    if (!written.empty()) finding.variable = written;
  }
  std::ranges::sort(findings, {}, [](const Finding& one) { return std::tie(one.position, one.site); });
}

}  // namespace ordo::audit
