// One whole audit: the advice, where it stands in the sources, what no model reached, the objections and the patch.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "audit/advice.h"

namespace ordo::audit {

struct AuditOptions {
  SearchOptions search;  // As the models were searched.
  Scope is_audited;
  Scope is_system;
  Scope is_c;                      // Whether edits of a file must be C.
  std::vector<std::string> files;  // Real paths: more places to look for orders that no model reaches.
  std::function<std::optional<std::string>(const std::string& file)> read;
  bool try_consume = true;
  bool make_patch = false;
};

Audit run_audit(std::vector<Model> models, Checker& checker, const AuditOptions& options);

}  // namespace ordo::audit
