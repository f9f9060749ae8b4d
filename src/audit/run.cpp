// The steps of an audit, in order.
#include "audit/run.h"

#include <chrono>
#include <set>
#include <utility>

#include "audit/coverage.h"
#include "audit/objections.h"
#include "audit/patch.h"

namespace ordo::audit {
namespace {

std::set<Position> compiled_operations(const std::vector<Model>& models) {
  std::set<Position> positions;
  for (const Model& model : models) {
    positions.insert(model.result.unreached.begin(), model.result.unreached.end());
    for (const ReachedSite& reached : model.result.sites) positions.insert(reached.site.position);
  }
  return positions;
}

Texts read_audited(const std::set<Position>& operations, const AuditOptions& options) {
  std::set<std::string> files(options.files.begin(), options.files.end());
  for (const Position& position : operations) files.insert(position.file);
  Texts texts;
  for (const std::string& file : files) {
    if (!options.is_audited(file)) continue;
    if (std::optional<std::string> text = options.read(file)) texts[file] = std::move(*text);
  }
  return texts;
}

std::vector<OpenPair> open_pairs(const std::vector<Model>& models, const Scope& is_audited) {
  std::map<std::pair<Position, Position>, OpenPair> by_position;
  for (std::size_t model = 0; model < models.size(); ++model) {
    for (const LoadBufferingPair& pair : models[model].result.load_buffering) {
      if (!is_audited(pair.read.file) && !is_audited(pair.write.file)) continue;
      by_position.try_emplace({pair.read, pair.write}, OpenPair{pair, model, ""});
    }
  }
  std::vector<OpenPair> pairs;
  for (auto& [positions, open] : by_position) pairs.push_back(std::move(open));
  return pairs;
}

}  // namespace

Audit run_audit(std::vector<Model> models, Checker& checker, const AuditOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  Audit audit;
  audit.models = std::move(models);
  // Read before the long part, so that an edit made meanwhile cannot shift the positions.
  std::set<Position> operations = compiled_operations(audit.models);
  const Texts texts = read_audited(operations, options);
  const bool is_complete = advise(audit, checker, options.search, options.is_audited, options.try_consume);
  if (audit.verdict == Verdict::error) return audit;

  Sources sources(texts, options.is_c, std::move(operations));
  sources.locate(audit.sites);
  if (is_complete) audit.unreached = find_unreached(audit, sources, options.is_system);
  audit.load_buffering = open_pairs(audit.models, options.is_audited);
  raise_objections(audit, sources, is_complete && audit.verdict == Verdict::verified);
  plan_edits(audit, sources);
  if (options.make_patch) make_patch(audit, sources, checker, options.search);
  audit.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return audit;
}

}  // namespace ordo::audit
