// The JSON report: the overall result at the top, then each model's own.
#include <nlohmann/json.hpp>

#include "report/formats.h"
#include "report/source_text.h"

namespace ordo::report {
namespace {

using Json = nlohmann::ordered_json;

template <typename Range, typename Convert>
Json array_of(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json position_json(const Position& position) {
  return {{"file", display_path(position.file)}, {"line", position.line}, {"column", position.column}};
}

Json frames_json(const std::vector<Frame>& frames) {
  return array_of(frames, [](const Frame& frame) {
    Json json = position_json(frame.position);
    json["function"] = frame.function;
    return json;
  });
}

Json event_json(const TraceEvent& event) {
  Json json{{"thread", event.thread}, {"action", event.action}};
  if (!event.variable.empty()) json["variable"] = event.variable;
  if (!event.read.empty()) json["read"] = event.read;
  if (!event.written.empty()) json["written"] = event.written;
  if (event.order) json["order"] = ordo::name(*event.order);
  if (event.reads_from) json["reads_from"] = *event.reads_from;
  if (event.synchronizes_with) json["synchronizes_with"] = *event.synchronizes_with;
  if (!event.note.empty()) json["note"] = event.note;
  json["culprit"] = event.culprit;
  json["frames"] = frames_json(event.frames);
  return json;
}

Json failure_json(const Failure& failure) {
  return {{"kind", name(failure.kind)}, {"message", failure.message},
          {"detail", failure.detail},   {"frames", frames_json(failure.frames)},
          {"threads", failure.threads}, {"trace", array_of(failure.trace, event_json)},
          {"notes", failure.notes},     {"output", failure.output}};
}

Json pair_json(const LoadBufferingPair& pair) {
  return {{"read", position_json(pair.read)}, {"write", position_json(pair.write)}};
}

Json site_json(const Site& site) {
  Json json = position_json(site.position);
  json["operation"] = name(site.operation);
  json["order"] = ordo::name(site.order);
  json["needs"] = nullptr;
  return json;
}

Json evidence_json(const audit::Evidence& evidence, const audit::Audit& audit) {
  Json json{{"order", ordo::name(evidence.weaker)},
            {"model", audit.models[evidence.model].name},
            {"replay_command", evidence.replay_command}};
  if (evidence.failure) json["failure"] = failure_json(*evidence.failure);
  if (evidence.pair) json["load_buffering"] = pair_json(*evidence.pair);
  return json;
}

Json finding_json(const audit::Finding& finding, const audit::Audit& audit) {
  Json json = site_json({finding.position, finding.site.operation, finding.site.order});
  if (finding.needs) json["needs"] = ordo::name(*finding.needs);
  json["status"] = name(finding.status);
  json["variable"] = finding.variable;
  json["shared"] = finding.shared;
  json["minimal"] = finding.minimal;
  json["savings"] = {{"x86_64", finding.savings.x86_64}, {"aarch64", finding.savings.aarch64}};
  json["consume_would_do"] = finding.consume_would_do;
  json["manual"] = finding.manual;
  json["waiver"] = finding.waiver;
  json["evidence"] = array_of(finding.evidence, [&](const auto& each) { return evidence_json(each, audit); });
  return json;
}

Json with(Json json, const char* key, const std::string& value) {
  json[key] = value;
  return json;
}

Json audit_json(const audit::Audit& audit) {
  const auto unreached = [](const audit::Unreached& each) {
    return with(position_json(each.position), "waiver", each.waiver);
  };
  const auto open_pair = [](const audit::OpenPair& open) { return with(pair_json(open.pair), "waiver", open.waiver); };
  const auto objection = [](const audit::Objection& each) {
    return with(with(position_json(each.position), "rule", each.rule), "message", each.message);
  };
  return {{"unreached", array_of(audit.unreached, unreached)},
          {"load_buffering", array_of(audit.load_buffering, open_pair)},
          {"objections", array_of(audit.objections, objection)},
          {"logic_fault", audit.logic_fault ? evidence_json(*audit.logic_fault, audit) : Json()},
          {"notes", audit.notes},
          {"patch", audit.patch},
          {"searches", audit.searches},
          {"seconds", audit.seconds}};
}

Json model_json(const ModelReport& model, const Method& method) {
  const Result& result = model.result;
  Json json{{"verdict", name(result.verdict)},     {"kind", result.failure ? Json(name(result.failure->kind)) : Json()},
            {"executions", result.executions},     {"abandoned", result.abandoned},
            {"seconds", result.seconds},           {"outputs", result.outputs},
            {"fixed_inputs", result.fixed_inputs}, {"load_buffering", array_of(result.load_buffering, pair_json)}};
  if (!method.lists_outputs && result.failure) json["outputs"] = Json::array({result.failure->output});
  if (!model.name.empty()) json["model"] = model.name;
  if (!result.reason.empty()) {
    json["reason"] = result.reason;
    json["reason_frames"] = frames_json(result.reason_frames);
  }
  if (result.failure) json["failure"] = failure_json(*result.failure);
  if (!model.token.empty()) {
    json["replay"] = model.token;
    json["replay_command"] = model.replay_command;
  }
  return json;
}

}  // namespace

std::string json_report(const Report& report) {
  const ModelReport all = overall(report);
  Json json = model_json(all, report.method);
  json["version"] = ORDO_VERSION;
  json["command"] = report.command;
  json["engine"] = report.method.engine;
  json["memory_model"] = report.method.memory_model;
  json["scope"] = report.method.scope;
  json["sites"] = array_of(all.result.sites, [](const ReachedSite& each) { return site_json(each.site); });
  if (report.audit) {
    json["sites"] = array_of(report.audit->sites, [&](const auto& each) { return finding_json(each, *report.audit); });
    json["audit"] = audit_json(*report.audit);
  }
  json["models"] = Json::array();
  for (const ModelReport& model : report.models) {
    if (!model.name.empty()) json["models"].push_back(model_json(model, report.method));
  }
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ordo::report
