// The audited files, and the text behind each site in them.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "audit/checker.h"
#include "audit/origin.h"

namespace ordo::audit {

struct Sources {
  // `compiled` holds the position of every atomic operation in the models. `is_c` tells each file's language.
  Sources(const Texts& texts, const std::function<bool(const std::string&)>& is_c, std::set<Position> compiled);

  // Moves each finding to the position of its order, and sorts them.
  void locate(std::vector<Finding>& findings);

  std::map<std::string, SourceFile> files;
  AtomicNames names;
  std::set<Position> operations;
  std::map<Site, Origin> origins;  // Of the findings whose file could be read.
};

}  // namespace ordo::audit
