// The SARIF 2.1.0 report: failures with a flow for each thread, and an audit's objections with their fixes.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "report/formats.h"
#include "report/source_text.h"

namespace ordo::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_flow_steps = 200;

const std::map<std::string_view, std::string_view> rule_descriptions{
    {"data-race", "Two threads use the same memory with nothing to order them"},
    {"assertion", "An assertion fails"},
    {"deadlock", "Threads wait for each other for ever"},
    {"livelock", "Threads keep running without making progress"},
    {"use-after-free", "Memory is used after it is freed"},
    {"double-free", "Memory is freed twice"},
    {"leak", "Memory is unreachable at exit"},
    {"uninitialized", "An atomic read of memory that was never written"},
    {"crash", "A signal, an uncaught exception or a non-zero exit"},
    {"load-buffering", "C++ and Arm allow an execution that the search leaves out"},
    {"too-strong", "A weaker memory order is verified"},
    {"too-weak", "A stronger memory order is needed"},
    {"unproven", "Nothing is proven about this memory order"},
    {"unreached", "No execution reaches this memory order"},
    {"bad-waiver", "A waiver has no reason or no longer applies"}};

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = std::isalnum(byte) != 0 || std::string_view("-._~/").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// Viewers read square brackets as the start of a link.
Json message(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) escaped += c == '[' || c == ']' ? std::string{'\\', c} : std::string{c};
  return {{"text", escaped}};
}

Json artifact(const std::string& file) {
  const std::string path = display_path(file);
  if (path.starts_with('/')) return {{"uri", "file://" + percent_encoded(path)}};
  return {{"uri", percent_encoded(path)}, {"uriBaseId", "SRCROOT"}};
}

// The compiler counts bytes, and SARIF characters.
int character_column(const Position& position) {
  const std::vector<std::string>& lines = source_lines(position.file);
  if (position.line > std::ssize(lines)) return position.column;
  const std::string_view before = std::string_view(lines[position.line - 1]).substr(0, position.column - 1);
  return position.column - static_cast<int>(std::ranges::count_if(before, [](char c) { return (c & 0xC0) == 0x80; }));
}

Json region(const Position& position) {
  Json json{{"startLine", std::max(position.line, 1)}};
  if (position.line > 0 && position.column > 0) json["startColumn"] = character_column(position);
  return json;
}

Json location(const Position& position) {
  if (position.file.empty()) return Json::object();
  return {{"physicalLocation", {{"artifactLocation", artifact(position.file)}, {"region", region(position)}}}};
}

Json location(const Position& position, std::string_view text) {
  Json json = location(position);
  json["message"] = message(text);
  return json;
}

Position first_position(const std::vector<Frame>& frames, const std::string& file) {
  return frames.empty() ? Position{file, 0, 0} : frames.front().position;
}

Json code_flow(const Failure& failure, std::string_view title, const std::string& file) {
  std::map<int, Json> steps;
  for (const int index : events_that_fit(failure.trace, most_flow_steps)) {
    const TraceEvent& event = failure.trace[index];
    const std::string text = fmt::format("#{} {}: {}", index + 1, thread_name(failure, event.thread), describe(event));
    steps[event.thread].push_back({{"location", location(first_position(event.frames, file), text)},
                                   {"executionOrder", index + 1},
                                   {"importance", event.culprit ? "essential" : "important"}});
  }
  Json flows = Json::array();
  for (const auto& [thread, locations] : steps) {
    flows.push_back(
        {{"id", std::to_string(thread)}, {"message", message(thread_name(failure, thread))}, {"locations", locations}});
  }
  return {{"message", message(title)}, {"threadFlows", flows}};
}

Json result_json(std::string_view rule, std::string_view level, std::string_view text, const Position& position) {
  return {
      {"ruleId", rule}, {"level", level}, {"message", message(text)}, {"locations", Json::array({location(position)})}};
}

Json failure_result(const ModelReport& model) {
  const Failure& failure = *model.result.failure;
  std::string text = fmt::format("{} (in {})", failure.message, model.name);
  if (!failure.detail.empty()) text += "\n" + failure.detail;
  for (const std::string& note : failure.notes) text += "\nnote: " + note;
  Json json = result_json(name(failure.kind), "error", text, first_position(failure.frames, model.file));
  for (int index = 0; index < std::ssize(failure.trace); ++index) {
    const TraceEvent& event = failure.trace[index];
    if (!event.culprit || event.frames.empty()) continue;
    Json related = location(event.frames.front().position, thread_name(failure, event.thread) + ": " + describe(event));
    related["id"] = index + 1;
    json["relatedLocations"].push_back(related);
  }
  if (!failure.trace.empty()) json["codeFlows"].push_back(code_flow(failure, failure.message, model.file));
  json["properties"] = {{"replay", model.replay_command}};
  return json;
}

Json fix(const std::set<audit::Edit>& edits) {
  std::map<std::string, Json> replacements;
  for (const audit::Edit& edit : edits) {
    Json deleted = region(edit.begin);
    deleted["endLine"] = edit.end.line;
    deleted["endColumn"] = character_column(edit.end);
    replacements[edit.begin.file].push_back({{"deletedRegion", deleted}, {"insertedContent", {{"text", edit.text}}}});
  }
  Json json{{"description", message("Use the order that the audit advises")}};
  for (const auto& [file, list] : replacements) {
    json["artifactChanges"].push_back({{"artifactLocation", artifact(file)}, {"replacements", list}});
  }
  return json;
}

Json objection_result(const audit::Objection& objection, const Report& report) {
  const bool is_error = report.objects || objection.rule == "too-weak";
  Json json = result_json(objection.rule, is_error ? "error" : "warning", objection.message, objection.position);
  std::set<audit::Edit> edits;
  for (const audit::Finding& finding : report.audit->sites) {
    if (finding.position != objection.position || name(finding.status) != objection.rule) continue;
    edits.insert(finding.edits.begin(), finding.edits.end());
    for (const audit::Evidence& evidence : finding.evidence) {
      if (!evidence.failure || evidence.failure->trace.empty()) continue;
      const std::string title = fmt::format("With {}: {}", name(evidence.weaker), evidence.failure->message);
      json["codeFlows"].push_back(code_flow(*evidence.failure, title, finding.position.file));
    }
  }
  if (!edits.empty()) json["fixes"].push_back(fix(edits));
  return json;
}

Json results(const Report& report) {
  Json list = Json::array();
  for (const ModelReport& model : report.models) {
    if (model.result.failure) list.push_back(failure_result(model));
  }
  if (report.audit) {
    for (const audit::Objection& each : report.audit->objections) list.push_back(objection_result(each, report));
    return list;
  }
  const ModelReport all = overall(report);
  for (const LoadBufferingPair& pair : all.result.load_buffering) {
    list.push_back(result_json("load-buffering", "warning", load_buffering_message(pair), pair.read));
  }
  return list;
}

// A search that did not finish says nothing about the code, so it is the run that was unsuccessful.
Json invocation(const Report& report) {
  Json notifications = Json::array();
  for (const ModelReport& model : report.models) {
    const Result& result = model.result;
    if (result.verdict != Verdict::error && result.verdict != Verdict::incomplete) continue;
    notifications.push_back({{"level", "error"},
                             {"message", message(fmt::format("{}: {}", name(result.verdict), result.reason))},
                             {"locations", Json::array({location(first_position(result.reason_frames, model.file))})}});
  }
  return {{"executionSuccessful", notifications.empty()},
          {"exitCode", exit_code(report)},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string sarif_report(const Report& report) {
  Json rules = Json::array();
  for (const auto& [id, text] : rule_descriptions) rules.push_back({{"id", id}, {"shortDescription", message(text)}});
  const std::string root = "file://" + percent_encoded((std::filesystem::current_path() / "").native());
  const Json run{{"tool", {{"driver", {{"name", "ordo"}, {"version", ORDO_VERSION}, {"rules", rules}}}}},
                 {"originalUriBaseIds", {{"SRCROOT", {{"uri", root}}}}},
                 {"columnKind", "unicodeCodePoints"},
                 {"invocations", Json::array({invocation(report)})},
                 {"results", results(report)},
                 {"properties", {{"verdict", name(verdict(report))}}}};
  const Json log{
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}, {"runs", Json::array({run})}};
  return log.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ordo::report
