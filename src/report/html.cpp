// The HTML report: one page with no scripts and nothing to fetch. All of the user's text passes `escape_markup`.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/formats.h"
#include "report/html_style.h"
#include "report/picture.h"
#include "report/source_text.h"

namespace ordo::report {
namespace {

constexpr std::size_t most_events = 200;
constexpr std::size_t most_evidence_events = 60;
constexpr int context_lines = 3;
constexpr int longest_whole_file = 2000;

// What is said about one line of a listing.
struct Mark {
  std::string id;
  bool culprit = false;
  std::string events;  // Such as "#3 #7".
  std::string below;   // Markup.
};
using Marks = std::map<std::string, std::map<int, Mark>>;  // By file and line.

std::string element(std::string_view tag, std::string_view text, std::string_view style = "") {
  if (text.empty()) return "";
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                     escape_markup(text));
}

std::string line_of_code(int number, std::string_view code, const Mark* mark) {
  const std::string_view style = mark == nullptr ? "" : mark->culprit ? " culprit" : " marked";
  const std::string id = mark == nullptr || mark->id.empty() ? "" : fmt::format(" id=\"{}\"", mark->id);
  return fmt::format(R"(<div class="line-of-code{}"{}><span class="number">{}</span><code>{}</code>{}</div>{})", style,
                     id, number, escape_markup(code), mark == nullptr ? "" : element("span", mark->events, "events"),
                     mark == nullptr ? "\n" : mark->below);
}

// Each file's marked lines with `context` lines around them.
std::string listings(const Marks& marks, int context) {
  std::string html;
  for (const auto& [file, by_line] : marks) {
    const std::vector<std::string>& lines = source_lines(file);
    const int count = static_cast<int>(lines.size());
    const int reach = count > longest_whole_file ? context_lines : context;
    html += "<div class=\"listing\">" + element("h4", display_path(file));
    int next = 1;
    for (const auto& [marked, unused] : by_line) {
      if (next > 1 && marked - reach > next) html += element("div", "      ...", "line-of-code faint");
      for (next = std::max(next, marked - reach); next <= std::clamp(count, marked, marked + reach); ++next) {
        const auto mark = by_line.find(next);
        html +=
            line_of_code(next, next <= count ? lines[next - 1] : "", mark == by_line.end() ? nullptr : &mark->second);
      }
    }
    html += "</div>\n";
  }
  return html;
}

std::string frames_html(const std::vector<Frame>& frames) {
  std::string html;
  for (const Frame& frame : frames) {
    html += element("p",
                    fmt::format("{} {}{}", html.empty() ? "at" : "called from", display(frame.position),
                                frame.function.empty() ? "" : " in " + frame.function),
                    "faint");
  }
  return html;
}

class Page {
 public:
  explicit Page(const Report& report) : report_(report) {}

  std::string render() {
    const std::string title = fmt::format("ordo {}: {}", report_.command, name(verdict(report_)));
    std::string body = element("h1", title, name(verdict(report_)));
    std::multimap<Verdict, const ModelReport*, std::greater<>> worst_first;
    for (const ModelReport& model : report_.models) worst_first.emplace(model.result.verdict, &model);
    for (const auto& [unused, model] : worst_first) body += model_html(*model);
    if (report_.audit) body += audit_html(*report_.audit);
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
{}<style>{}</style></head>
<body>
{}</body></html>
)",
                       element("title", title), html_style, body);
  }

 private:
  Mark& mark(Marks& marks, const Position& position) {
    Mark& found = marks[position.file][std::max(position.line, 1)];
    if (found.id.empty()) found.id = fmt::format("line-{}", ++ids_);
    return found;
  }

  std::string failure_html(const Failure& failure, const std::string& replay_command, std::size_t room) {
    const std::vector<int> shown = events_that_fit(failure.trace, room);
    Marks marks;
    if (!failure.frames.empty()) mark(marks, failure.frames.front().position).culprit = true;
    for (const int index : shown) {
      const TraceEvent& event = failure.trace[index];
      if (event.frames.empty()) continue;
      Mark& line = mark(marks, event.frames.front().position);
      line.culprit = line.culprit || event.culprit;
      line.events += fmt::format("#{} ", index + 1);
    }
    std::string html = element("h3", failure.message, "failed") + frames_html(failure.frames);
    html += element("pre", failure.detail);
    for (const std::string& note : failure.notes) html += element("p", "Note: " + note);
    html += "<div class=\"failure\">";
    if (!shown.empty()) {
      const auto link = [&](const Position& position) { return "#" + mark(marks, position).id; };
      html += "<div class=\"picture\"><p class=\"legend\">" + element("span", "reads from", "reads-from") +
              element("span", "synchronises with", "synchronizes") +
              element("span", failure.kind == FailureKind::data_race ? "racing pair" : "", "race") + "</p>" +
              picture(failure, shown, link) + "</div>";
    }
    html += "<div class=\"beside\">" + listings(marks, context_lines) + "</div></div>\n";
    if (!failure.output.empty()) html += element("p", "Output:") + element("pre", failure.output);
    if (!replay_command.empty()) html += element("p", "Replay:") + element("pre", replay_command);
    return html;
  }

  std::string model_html(const ModelReport& model) {
    const Result& result = model.result;
    std::string html = element("h2", model.name);
    if (!model.name.empty()) html += element("p", closing_line(result, report_.method), name(result.verdict));
    html += element("pre", result.reason) + frames_html(result.reason_frames);
    if (result.failure) html += failure_html(*result.failure, model.replay_command, most_events);
    for (const LoadBufferingPair& pair : report_.audit ? std::vector<LoadBufferingPair>() : result.load_buffering) {
      html += element("p", display(pair.read) + ": " + load_buffering_message(pair), "unproven");
    }
    if (!result.outputs.empty()) html += element("h3", counted(result.outputs.size(), "distinct output"));
    for (const std::string& output : result.outputs) html += element("pre", output.empty() ? "(nothing)" : output);
    return html;
  }

  std::string evidence_html(const audit::Evidence& evidence) {
    if (evidence.failure) return failure_html(*evidence.failure, evidence.replay_command, most_evidence_events);
    Marks marks;
    mark(marks, evidence.pair->read).events += "read ";
    mark(marks, evidence.pair->write).events += "write ";
    return element("h3", display(evidence.pair->read) + ": " + load_buffering_message(*evidence.pair), "unproven") +
           listings(marks, context_lines);
  }

  std::string finding_html(const audit::Finding& finding, const audit::Audit& audit) {
    std::string summary = fmt::format("{}{}{}: {}", name(finding.site.operation), finding.variable.empty() ? "" : " ",
                                      finding.variable, name(finding.site.order));
    if (!finding.needs) {
      summary += " is unproven";
    } else if (finding.status == audit::Status::right) {
      summary += " is right";
    } else {
      summary += fmt::format(" is too {}; it needs {}", finding.status == audit::Status::too_weak ? "weak" : "strong",
                             name(*finding.needs));
    }
    std::string body;
    const auto remark = [&](std::string_view label, const std::string& text) {
      if (!text.empty()) body += element("p", fmt::format("{}: {}", label, text));
    };
    remark("x86-64", finding.savings.x86_64);
    remark("AArch64", finding.savings.aarch64);
    remark("Change it by hand", finding.manual);
    remark("Waived", finding.waiver);
    if (!finding.shared) remark("Note", "no model shares this atomic between threads");
    if (finding.needs && !finding.minimal) remark("Note", "a weaker order still is unproven");
    if (finding.consume_would_do) remark("Note", "consume would do");
    for (const audit::Evidence& evidence : finding.evidence) {
      body += element("p", fmt::format("With {}, in {}:", name(evidence.weaker), audit.models[evidence.model].name));
      body += evidence_html(evidence);
    }
    if (body.empty()) return element("div", summary, fmt::format("order {}", name(finding.status)));
    return fmt::format("<details class=\"order {}\">{}<div>{}</div></details>\n", name(finding.status),
                       element("summary", summary), body);
  }

  std::string audit_html(const audit::Audit& audit) {
    std::string html = element("h2", "Memory orders");
    html += element("p", "These hold together, and for the models above. Open an order to see why it is needed.");
    for (const std::string& note : audit.notes) html += element("p", "Note: " + note);
    if (audit.logic_fault) {
      return html + element("p", "It fails even with every audited order seq_cst, so the fault is in the logic.") +
             evidence_html(*audit.logic_fault);
    }
    Marks marks;
    for (const audit::Finding& finding : audit.sites) {
      mark(marks, finding.position).below += finding_html(finding, audit);
    }
    const auto remark = [&](const Position& position, const std::string& text, const std::string& waiver) {
      mark(marks, position).below +=
          element("div", waiver.empty() ? text : text + "; waived: " + waiver, "order unproven");
    };
    for (const audit::Unreached& each : audit.unreached)
      remark(each.position, "no execution reaches this", each.waiver);
    for (const audit::OpenPair& open : audit.load_buffering) {
      remark(open.pair.read, load_buffering_message(open.pair), open.waiver);
    }
    for (const audit::Objection& objection : audit.objections) {
      if (objection.rule == "bad-waiver") remark(objection.position, objection.message, "");
    }
    return html + listings(marks, longest_whole_file);
  }

  const Report& report_;
  int ids_ = 0;
};

}  // namespace

std::string html_report(const Report& report) { return Page(report).render(); }

}  // namespace ordo::report
