// A waiver is a comment that begins `ordo-waive:`. It covers every finding on its line.
#include "audit/objections.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

namespace ordo::audit {
namespace {

constexpr std::string_view marker = "ordo-waive:";

class Waivers {
 public:
  explicit Waivers(const Sources& sources) {
    for (const auto& [path, file] : sources.files) {
      for (const SourceFile::Comment& comment : file.comments()) read(comment);
    }
  }

  // The reason given on the line of one of the positions; empty if there is none.
  std::string use(std::initializer_list<Position> positions) {
    for (const Position& position : positions) {
      const auto found = by_line_.find({position.file, position.line});
      if (found == by_line_.end()) continue;
      found->second.used = true;
      if (!found->second.reason.empty()) return found->second.reason;
    }
    return "";
  }

  void object_to_bad_ones(Audit& audit, bool is_complete) const {
    for (const auto& [line, waiver] : by_line_) {
      if (waiver.reason.empty()) {
        audit.objections.push_back({"bad-waiver", waiver.position, "this waiver gives no reason"});
      } else if (!waiver.used && is_complete) {
        audit.objections.push_back(
            {"bad-waiver", waiver.position, "this waiver no longer applies to anything on its line"});
      }
    }
  }

 private:
  struct Waiver {
    Position position;
    std::string reason;
    bool used = false;
  };

  // The marker may also follow other remarks, as in `// Pairs with pop(). ordo-waive: ...`, but not a backquote.
  void read(const SourceFile::Comment& comment) {
    std::string_view text = comment.text;
    if (text.starts_with("/*") && text.ends_with("*/")) text.remove_suffix(2);
    text = text.substr(0, text.find_first_of("\r\n"));
    const std::size_t at = text.find(marker);
    if (at == std::string_view::npos || std::ranges::count(text.substr(0, at), '`') % 2 != 0) return;
    text.remove_prefix(std::min(text.find_first_not_of(" \t", at + marker.size()), text.size()));
    text = text.substr(0, text.find_last_not_of(" \t") + 1);
    by_line_[{comment.position.file, comment.position.line}] = {comment.position, std::string(text)};
  }

  std::map<std::pair<std::string, int>, Waiver> by_line_;
};

std::string complaint(const Finding& finding) {
  const std::string_view order = name(finding.site.order);
  if (finding.status == Status::unproven) return fmt::format("{} is not proven to be what this needs", order);
  if (finding.status == Status::too_weak)
    return fmt::format("{} is too weak: this needs {}", order, name(*finding.needs));
  if (finding.site.operation == SiteOperation::fence && finding.needs == Order::relaxed)
    return "this fence is not needed";
  return fmt::format("{} is stronger than needed: {} will do", order, name(*finding.needs));
}

}  // namespace

void raise_objections(Audit& audit, const Sources& sources, bool is_complete) {
  Waivers waivers(sources);
  for (Finding& finding : audit.sites) {
    if (finding.status == Status::right) continue;
    if (finding.status != Status::too_weak) finding.waiver = waivers.use({finding.position, finding.site.position});
    if (!finding.waiver.empty()) continue;
    audit.objections.push_back({std::string(name(finding.status)), finding.position, complaint(finding)});
  }
  for (Unreached& unreached : audit.unreached) {
    unreached.waiver = waivers.use({unreached.position});
    if (!unreached.waiver.empty()) continue;
    audit.objections.push_back({"unreached", unreached.position, "no execution of any model reaches this order"});
  }
  for (OpenPair& open : audit.load_buffering) {
    open.waiver = waivers.use({open.pair.read, open.pair.write});
    if (!open.waiver.empty()) continue;
    const Position& write = open.pair.write;
    audit.objections.push_back(
        {"load-buffering", open.pair.read,
         fmt::format("C++ and Arm let this read see the later write at {}:{}, which no search covers",
                     write.file.substr(write.file.rfind('/') + 1), write.line)});
  }
  waivers.object_to_bad_ones(audit, is_complete);
  std::ranges::sort(audit.objections, {}, [](const Objection& one) { return std::tie(one.position, one.message); });
}

}  // namespace ordo::audit
