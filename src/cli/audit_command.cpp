// Connects the audit to the compiler, the engines and the reports.
#include "cli/audit_command.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "audit/evidence_token.h"
#include "audit/run.h"
#include "cli/models.h"
#include "cli/replay_token.h"
#include "instrument/driver/toolchain.h"
#include "report/audit_text.h"
#include "report/source_text.h"

namespace ordo::cli {
namespace {

namespace fs = std::filesystem;

// Each order has a trace of its own, so whole ones would grow with the square of the program.
constexpr std::size_t evidence_events = 40;

class ModelChecker final : public audit::Checker {
 public:
  ModelChecker(Session& session, Models& models) : session_(session), models_(models) {}

  Result search(std::size_t model, const SearchOptions& options) override {
    Result result = guarded([&] { return models_.search(models_.all()[model], labelled(model, options)); });
    if (result.failure && !session_.options().full_trace) report::shorten(*result.failure, evidence_events);
    return result;
  }

  std::optional<std::string> with_replays(std::size_t model, const SearchOptions& options,
                                          const audit::Experiment& experiment) override {
    SearchOptions with_arguments = options;
    with_arguments.arguments = models_.all()[model].arguments;
    return ordo::with_replays(models_.all()[model].binary, with_arguments, experiment);
  }

  bool prepare_for_consume(std::size_t model) override {
    Model& built = models_.all()[model];
    guarded([&] {
      if (!built.follows_dependencies) models_.follow_dependencies(built);
      return Result();
    });
    return built.follows_dependencies;
  }

  Result search_patched(std::size_t model, const audit::Texts& texts, const SearchOptions& options) override {
    return guarded([&] {
      if (!patched_ || texts != patched_texts_) build_patched(texts);
      return patched_->search(patched_->all().at(model), labelled(model, options));
    });
  }

  bool interrupted() const override { return ordo::interrupted(); }

 private:
  // A build that is refused or stopped ends one search, not the audit.
  Result guarded(const std::function<Result()>& work) {
    Result result;
    try {
      result = work();
    } catch (const driver::Stopped&) {
      result.verdict = Verdict::incomplete;
      result.reason = "stopped while compiling";
    } catch (const std::runtime_error& error) {
      result.reason = error.what();
    }
    return result;
  }

  SearchOptions labelled(std::size_t model, SearchOptions options) {
    options.on_progress = session_.search_options(models_.all()[model].name + " under other orders").on_progress;
    return options;
  }

  // Clang reads each copy in place of its original, by whatever path that is included. A copy is named after its
  // contents, which so become part of the compile cache's key.
  void build_patched(const audit::Texts& texts) {
    std::vector<driver::Source> sources = gather_sources(session_.options());
    for (const auto& [path, text] : texts) {
      const fs::path copy = copies_.path() / driver::digest(text);
      driver::write_file(copy, text);
      for (driver::Source& source : sources) {
        source.flags.insert(source.flags.end(), {"-Xclang", "-remap-file", "-Xclang", path + ";" + copy.native()});
      }
    }
    patched_.emplace(session_, sources);
    patched_texts_ = texts;
  }

  Session& session_;
  Models& models_;
  driver::TemporaryFolder copies_;
  audit::Texts patched_texts_;
  std::optional<Models> patched_;
};

bool is_under_any(const std::string& file, const std::vector<fs::path>& folders) {
  const fs::path real = fs::weakly_canonical(file);
  return std::ranges::any_of(folders,
                             [&](const fs::path& folder) { return real == folder || driver::is_under(real, folder); });
}

audit::Scope remembered(audit::Scope scope) {
  return [scope = std::move(scope), answers = std::map<std::string, bool>()](const std::string& file) mutable {
    const auto [answer, is_new] = answers.try_emplace(file);
    return is_new ? answer->second = scope(file) : answer->second;
  };
}

std::vector<fs::path> paths_asked_for(const Options& options) {
  std::vector<fs::path> paths;
  for (const std::string& path : options.only) {
    if (!fs::exists(path)) throw std::runtime_error("--only " + path + ": no such file or folder");
    paths.push_back(fs::canonical(path));
  }
  return paths;
}

std::vector<fs::path> system_folders(const std::vector<driver::Source>& sources) {
  constexpr std::string_view option = "-isystem";
  std::vector<fs::path> folders;
  for (const driver::Source& source : sources) {
    for (auto flag = source.flags.begin(); flag != source.flags.end(); ++flag) {
      if (!flag->starts_with(option) || (*flag == option && flag + 1 == source.flags.end())) continue;
      folders.push_back(fs::weakly_canonical(fs::absolute(*flag == option ? flag[1] : flag->substr(option.size()))));
    }
  }
  return folders;
}

// What the models include, and every header that --only asks for even if none includes it.
std::vector<std::string> files_to_read(Models& models, const std::vector<fs::path>& only) {
  std::set<std::string> files;
  for (const Model& model : models.all()) {
    for (const fs::path& file : model.program.user_files()) files.insert(file);
  }
  for (const fs::path& path : only) {
    if (!fs::is_directory(path)) {
      files.insert(path);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
      const bool is_header = entry.path().extension().native().starts_with(".h") && driver::is_source_name(entry);
      if (is_header && entry.is_regular_file()) files.insert(fs::canonical(entry));
    }
  }
  return {files.begin(), files.end()};
}

// A header that both languages include is among them.
std::set<fs::path> files_of_c(Models& models) {
  std::set<fs::path> files;
  for (const Model& model : models.all()) {
    for (const driver::Object& object : model.program.objects) {
      if (driver::is_c(object.source.file)) files.insert(object.user_files.begin(), object.user_files.end());
    }
  }
  return files;
}

audit::AuditOptions audit_options(Session& session, const std::vector<driver::Source>& sources, Models& models,
                                  const std::vector<fs::path>& only) {
  audit::AuditOptions options;
  options.search = session.search_options("");
  options.is_system = remembered([folders = system_folders(sources)](const std::string& file) {
    return driver::is_system_file(fs::weakly_canonical(file)) || is_under_any(file, folders);
  });
  options.is_audited = remembered([only, is_system = options.is_system](const std::string& file) {
    return only.empty() ? !is_system(file) : is_under_any(file, only);
  });
  options.files = files_to_read(models, only);
  options.read = driver::read_file;
  options.is_c = [files = files_of_c(models), all = std::ranges::all_of(sources, driver::is_c, &driver::Source::file)](
                     const std::string& file) { return all || files.contains(file); };
  options.try_consume = !session.options().no_consume_note;
  // SARIF offers the same edits as fixes.
  options.make_patch = !session.options().patch.empty() || !session.options().reports.sarif.empty();
  return options;
}

// Makes the evidence's token one that `ordo check --replay` takes. The command names no other model.
void complete_token(audit::Evidence& evidence, const Session& session, Models& models) {
  const Model& model = models.all()[evidence.model];
  std::string& token = evidence.failure ? evidence.failure->token : evidence.pair->token;
  SearchOptions search = session.options().search;
  search.orders = audit::split_token(token).value().orders;
  token = to_string({method_of(search).engine, Models::fingerprint(model, search), token});

  Options options = session.options();
  std::erase_if(options.files, [&](const std::string& file) {
    const auto is_main_of = [&](const Model& each) { return fs::equivalent(each.program.source(), file); };
    return !is_main_of(model) && std::ranges::any_of(models.all(), is_main_of);
  });
  evidence.replay_command = replay_command(options, token);
}

}  // namespace

void run_audit(Session& session) {
  const Options& options = session.options();
  for (const std::string& file : {options.patch, options.markdown}) {
    if (!file.empty() && file != "-") require_writable(file);
  }
  const std::vector<fs::path> only = paths_asked_for(options);
  session.report().method = method_of(options.search);
  const std::vector<driver::Source> sources = gather_sources(options);
  // However this run ends, an older patch must not be mistaken for its own.
  if (!options.patch.empty()) session.write(options.patch, "");
  Models models(session, sources);
  std::vector<audit::Model> as_written;
  for (Model& model : models.all()) {
    const SearchOptions search = session.search_options(model.name);
    as_written.push_back({model.name, models.search(model, search)});
    session.add(models.describe(model, as_written.back().result, search));
  }

  ModelChecker checker(session, models);
  audit::Audit audit = audit::run_audit(std::move(as_written), checker, audit_options(session, sources, models, only));
  if (audit.verdict == Verdict::error) return;
  for (audit::Finding& finding : audit.sites) {
    for (audit::Evidence& evidence : finding.evidence) complete_token(evidence, session, models);
  }
  if (audit.logic_fault) complete_token(*audit.logic_fault, session, models);

  session.print(report::audit_text(audit, {options.evidence || options.full_trace, options.strict}, session.style()));
  if (!options.patch.empty()) {
    session.write(options.patch, audit.patch);
    if (!audit.patch.empty()) session.print("patch: " + report::printable(options.patch) + ", compiled and verified\n");
  }
  if (!options.markdown.empty()) session.write(options.markdown, report::audit_markdown(audit));
  session.report().objects = options.strict && !audit.objections.empty();
  session.report().audit = std::move(audit);
}

}  // namespace ordo::cli
