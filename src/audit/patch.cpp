// The patched program is built from copies of the sources, and must be verified on its own merits.
#include "audit/patch.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <tuple>

#include "audit/diff.h"

namespace ordo::audit {
namespace {

namespace fs = std::filesystem;

bool is_change(const Finding& finding) {
  return finding.needs && finding.needs != finding.site.order && finding.waiver.empty();
}

void make_manual(Finding& finding, const std::string& reason) {
  finding.edits.clear();
  finding.manual = reason;
}

Texts patched_texts(const Audit& audit, const Sources& sources) {
  std::map<std::string, std::set<Edit>> edits;
  for (const Finding& finding : audit.sites) {
    for (const Edit& edit : finding.edits) edits[edit.begin.file].insert(edit);
  }
  Texts texts;
  for (const auto& [path, in_file] : edits) texts[path] = apply_edits(sources.files.at(path), in_file);
  return texts;
}

// Edits move columns but keep lines.
auto line_of(const Position& position) { return std::tie(position.file, position.line); }

bool opens_pair(const Result& patched, const Result& written) {
  return written.verdict == Verdict::verified && std::ranges::any_of(patched.load_buffering, [&](const auto& pair) {
           return std::ranges::none_of(written.load_buffering, [&](const LoadBufferingPair& old) {
             return line_of(old.read) == line_of(pair.read) && line_of(old.write) == line_of(pair.write);
           });
         });
}

// As a compiler's message begins, but for the folder.
std::string line_name(const Position& position) {
  return fs::path(position.file).filename().string() + ":" + std::to_string(position.line) + ":";
}

// Whether `flaw` has an error on the line of the finding's operation or order.
bool is_blamed(const Finding& finding, std::string_view flaw) {
  for (const Position& position : {finding.site.position, finding.position}) {
    const std::string name = line_name(position);
    for (std::size_t at = flaw.find(name); at != flaw.npos; at = flaw.find(name, at + 1)) {
      if (flaw.substr(at, flaw.find('\n', at) - at).find(" error: ") != flaw.npos) return true;
    }
  }
  return false;
}

// Why the patched program cannot be offered, if it cannot.
std::optional<std::string> find_flaw(Audit& audit, const Texts& texts, Checker& checker, const SearchOptions& options) {
  std::set<Site> reached;
  for (std::size_t model = 0; model < audit.models.size(); ++model) {
    ++audit.searches;
    const Result result = checker.search_patched(model, texts, options);
    if (result.failure) return "the patched program fails: " + result.failure->message;
    if (result.verdict != Verdict::verified) return "the patched program is not verified: " + result.reason;
    if (opens_pair(result, audit.models[model].result)) return "the patched program has a new load-buffering pair";
    for (ReachedSite one : result.sites) {
      one.site.position.column = 0;
      reached.insert(one.site);
    }
  }
  for (const Finding& finding : audit.sites) {
    const Position& position = finding.site.position;
    const bool only_deletes = std::ranges::all_of(finding.edits, &std::string::empty, &Edit::text);
    if (!only_deletes &&
        !reached.contains({{position.file, position.line, 0}, finding.site.operation, *finding.needs})) {
      return line_name(position) + " error: the edit does not give the advised order";
    }
  }
  return std::nullopt;
}

// The edits copy the spelling of the orders near them, which may rest on a `using` that does not cover the new one.
bool qualify_orders(Audit& audit, Sources& sources, const std::string& flaw) {
  if (flaw.find("undeclared identifier") == std::string::npos) return false;
  bool any = false;
  for (const Finding& finding : audit.sites) {
    if (finding.edits.empty() || !is_blamed(finding, flaw)) continue;
    SourceFile& file = sources.files.at(finding.position.file);
    any = any || !(file.is_c() || file.qualifies_orders());
    file.qualify_orders();
  }
  if (any) plan_edits(audit, sources);
  return any;
}

// Editing takes a guess at types. Gives up the edits on the lines that `flaw` blames, or else those of all operators.
bool give_up_edits(Audit& audit, const Sources& sources, const std::string& flaw) {
  for (const bool only_blamed : {true, false}) {
    bool any = false;
    for (Finding& finding : audit.sites) {
      if (finding.edits.empty()) continue;
      const bool is_operator = !sources.origins.at(finding.site).operators.empty();
      if (only_blamed ? !is_blamed(finding, flaw) : !is_operator) continue;
      make_manual(finding, is_operator ? "no call that takes an order can simply replace this expression"
                                       : "an edit of the text here does not give that order");
      any = true;
    }
    if (any) return true;
  }
  return false;
}

// `git apply` reaches nothing above the folder that it runs in.
fs::path folder_above(const Texts& texts) {
  fs::path folder = fs::current_path();
  for (const auto& [path, text] : texts) {
    while (*fs::path(path).lexically_relative(folder).begin() == "..") folder = folder.parent_path();
  }
  return folder;
}

}  // namespace

void plan_edits(Audit& audit, const Sources& sources) {
  Orders wanted;
  for (const Finding& finding : audit.sites) {
    if (is_change(finding)) wanted[finding.site] = *finding.needs;
  }
  std::set<Edit> planned;
  for (Finding& finding : audit.sites) {
    if (!is_change(finding) || !finding.manual.empty()) continue;
    const auto origin = sources.origins.find(finding.site);
    Rewrite change{{}, "the file cannot be read"};
    if (origin != sources.origins.end()) {
      change = rewrite(sources.files.at(finding.position.file), finding.site, origin->second, sources.names, wanted);
    }
    finding.edits = std::move(change.edits);
    finding.manual = std::move(change.manual);
    std::vector<Edit> added;
    for (const Edit& edit : finding.edits) {
      if (overlaps(planned, edit)) {
        for (const Edit& own : added) planned.erase(own);
        make_manual(finding, "another change rewrites the same text");
        break;
      }
      if (planned.insert(edit).second) added.push_back(edit);
    }
  }
}

void make_patch(Audit& audit, Sources& sources, Checker& checker, const SearchOptions& options) {
  for (;;) {
    const Texts texts = patched_texts(audit, sources);
    if (texts.empty()) {
      const bool any_change = std::ranges::any_of(audit.sites, is_change);
      return audit.notes.push_back(any_change ? "no patch: every change is manual" : "no patch: no change is advised");
    }
    const auto is_manual_repair = [](const Finding& one) {
      return one.status == Status::too_weak && one.edits.empty();
    };
    if (std::ranges::any_of(audit.sites, is_manual_repair)) {
      return audit.notes.push_back("no patch: the repair depends on a manual change");
    }
    if (const std::optional<std::string> flaw = find_flaw(audit, texts, checker, options)) {
      const bool has_time =
          !checker.interrupted() && (!options.deadline || std::chrono::steady_clock::now() < *options.deadline);
      if (has_time && (qualify_orders(audit, sources, *flaw) || give_up_edits(audit, sources, *flaw))) continue;
      for (Finding& finding : audit.sites) {
        if (!finding.edits.empty()) make_manual(finding, "the patch was not verified");
      }
      return audit.notes.push_back("no patch: " + flaw->substr(0, flaw->find('\n')));
    }

    const fs::path folder = folder_above(texts);
    for (const auto& [path, text] : texts) {
      audit.patch += unified_diff(fs::path(path).lexically_relative(folder), sources.files.at(path).text(), text);
    }
    if (folder != fs::current_path()) audit.notes.push_back("apply the patch in " + folder.string());
    return;
  }
}

}  // namespace ordo::audit
