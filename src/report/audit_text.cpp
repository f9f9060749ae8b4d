// The table comes after the evidence, so that it is what stays on the screen.
#include "report/audit_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "report/source_text.h"

namespace ordo::report {
namespace {

using audit::Audit;
using audit::Evidence;
using audit::Finding;
using audit::Status;

std::string needs_text(const Finding& finding) {
  if (!finding.needs) return "unproven";
  const bool is_needless = finding.site.operation == SiteOperation::fence && finding.needs == Order::relaxed;
  return is_needless ? "relaxed (remove it)" : std::string(name(*finding.needs));
}

std::string lasting_remarks(const Finding& finding) {
  std::vector<std::string> remarks;
  if (!finding.savings.x86_64.empty()) remarks.push_back("x86-64: " + finding.savings.x86_64);
  if (!finding.savings.aarch64.empty()) remarks.push_back("AArch64: " + finding.savings.aarch64);
  if (remarks.empty() && finding.needs && finding.needs != finding.site.order)
    remarks.emplace_back("same instructions");
  if (finding.needs && !finding.minimal) remarks.emplace_back("weaker still is unproven");
  if (!finding.shared) remarks.emplace_back("no model shares this atomic between threads");
  if (!finding.waiver.empty()) remarks.push_back("waived: " + finding.waiver);
  return fmt::format("{}", fmt::join(remarks, "; "));
}

std::vector<std::string> cells(const Finding& finding, std::string where, std::string remarks) {
  return {std::move(where),
          finding.variable,
          std::string(name(finding.site.operation)),
          std::string(name(finding.site.order)),
          needs_text(finding),
          std::move(remarks)};
}

std::string labelled(Tone tone, std::string_view label, std::string_view text, const TextStyle& style) {
  return fmt::format("{} {}\n", style.paint(tone, fmt::format("{}:", label)), printable(text));
}

std::string located(const Position& position, Tone tone, std::string_view label, std::string_view text,
                    const TextStyle& style) {
  return style.paint(Tone::strong, display(position) + ":") + " " + labelled(tone, label, text, style);
}

std::string proof_text(const Evidence& evidence, bool trace, const TextStyle& style) {
  const std::string text = trace && evidence.failure ? failure_text(*evidence.failure, style) : "";
  return text + "  " + style.paint(Tone::faint, "replay: " + evidence.replay_command) + (text.empty() ? "\n" : "\n\n");
}

std::string evidence_text(const Audit& audit, const AuditView& view, const TextStyle& style) {
  std::string text;
  for (const Finding& finding : audit.sites) {
    for (const Evidence& evidence : finding.evidence) {
      const std::string model = audit.models.size() > 1 ? " in " + audit.models[evidence.model].name : "";
      text += located(finding.position, Tone::note, fmt::format("with {}", name(evidence.weaker)),
                      evidence_message(evidence) + model, style);
      text += proof_text(evidence, view.traces, style);
    }
  }
  if (audit.logic_fault) {
    text += labelled(Tone::bad, "no repair",
                     "it fails even with every audited order seq_cst, so the fault is in the logic", style);
    text += proof_text(*audit.logic_fault, true, style);
  }
  return text.empty() ? text : "\n" + text;
}

std::string sites_text(const Audit& audit, const TextStyle& style) {
  if (audit.sites.empty() || audit.logic_fault) return "";
  constexpr std::array tones{Tone::plain, Tone::warning, Tone::bad, Tone::warning};
  std::vector<TableRow> rows{{{"site", "variable", "operation", "written", "needs"}, Tone::strong}};
  for (const Finding& finding : audit.sites) {
    std::string remarks = lasting_remarks(finding);
    if (finding.consume_would_do) remarks += remarks.empty() ? "consume would do" : "; consume would do";
    rows.push_back({cells(finding, display(finding.position), remarks),
                    finding.waiver.empty() ? tones[static_cast<int>(finding.status)] : Tone::plain});
  }
  return "\n" + table_text(rows, style) + "\n";
}

std::string warnings_text(const Audit& audit, const AuditView& view, const TextStyle& style) {
  std::string text;
  for (const audit::Objection& objection : audit.objections) {
    const bool is_in_table = objection.rule.starts_with("too-") || objection.rule == "unproven";
    const std::string message = fmt::format("{} [{}]", objection.message, objection.rule);
    if (view.strict && !audit.logic_fault) {
      text += located(objection.position, Tone::bad, "error", message, style);
    } else if (!is_in_table) {
      text += located(objection.position, Tone::warning, "warning", message, style);
    }
  }
  for (const audit::Unreached& unreached : audit.unreached) {
    if (!unreached.waiver.empty())
      text += located(unreached.position, Tone::note, "unreached, waived", unreached.waiver, style);
  }
  for (const audit::OpenPair& open : audit.load_buffering) {
    if (!open.waiver.empty()) text += located(open.pair.read, Tone::note, "load buffering, waived", open.waiver, style);
  }
  for (const Finding& finding : audit.sites) {
    if (finding.manual.empty()) continue;
    text += located(finding.position, Tone::note, "change by hand",
                    fmt::format("{} to {}: {}", name(finding.site.order), name(*finding.needs), finding.manual), style);
  }
  for (const std::string& note : audit.notes) text += labelled(Tone::note, "note", note, style);
  return text;
}

std::string closing_text(const Audit& audit, const TextStyle& style) {
  if (audit.logic_fault) return "";
  std::map<Status, int> counts;
  for (const Finding& finding : audit.sites) ++counts[finding.status];
  std::vector<std::string> parts;
  constexpr std::array words{"right", "too strong", "too weak", "unproven"};
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, words[static_cast<int>(status)]));
  if (!audit.unreached.empty()) parts.push_back(fmt::format("{} unreached", audit.unreached.size()));
  if (parts.empty()) parts.emplace_back("no memory order in the audited files");
  const std::string scope =
      audit.models.size() == 1 ? audit.models[0].name : "the " + counted(audit.models.size(), "model") + " above";
  return labelled(audit.objections.empty() ? Tone::good : Tone::warning, "audit",
                  fmt::format("{}; this holds for {}, not for every use of the code [{:.2f} s]", fmt::join(parts, ", "),
                              scope, audit.seconds),
                  style);
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) {
    row += ' ';
    for (const char letter : printable(cell)) {
      if (std::string_view("\\|<&*[`").find(letter) != std::string_view::npos) row += '\\';
      row += letter == '\n' ? ' ' : letter;
    }
    row += " |";
  }
  return row + "\n";
}

}  // namespace

std::string evidence_message(const Evidence& evidence) {
  if (!evidence.failure) {
    return fmt::format("load buffering: C++ and Arm would let the read at {} see the later write at {}",
                       display(evidence.pair->read), display(evidence.pair->write));
  }
  const Failure& failure = *evidence.failure;
  return failure.message + (failure.frames.empty() ? "" : " at " + display(failure.frames.front().position));
}

std::string audit_text(const Audit& audit, const AuditView& view, const TextStyle& style) {
  return evidence_text(audit, view, style) + sites_text(audit, style) + warnings_text(audit, view, style) +
         closing_text(audit, style);
}

std::string audit_markdown(const Audit& audit) {
  const auto line = [](const Position& position) { return display({position.file, position.line, 0}); };
  std::string text =
      markdown_row({"Line", "Variable", "Operation", "Written", "Needs", "Remarks"}) + "|---|---|---|---|---|---|\n";
  for (const Finding& finding : audit.sites)
    text += markdown_row(cells(finding, line(finding.position), lasting_remarks(finding)));
  for (const audit::Unreached& unreached : audit.unreached) {
    text += markdown_row({line(unreached.position), "", "", "", "unreached",
                          unreached.waiver.empty() ? "" : "waived: " + unreached.waiver});
  }
  return text;
}

}  // namespace ordo::report
