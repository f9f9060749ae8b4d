// The command line, parsed. This is the only file that includes CLI11.
#include "cli/options.h"

#include <fmt/core.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace ordo::cli {
namespace {

constexpr int most_jobs = 1024;
constexpr int most_steps = 10'000'000;
constexpr double longest_timeout = 1e9;

struct ReportOption {
  const char* name;
  std::string ReportFiles::* file;
  const char* help;
};
constexpr std::array report_options{
    ReportOption{"--json", &ReportFiles::json,
                 "Write a JSON report; - writes it, and nothing else, to standard output"},
    ReportOption{"--sarif", &ReportFiles::sarif, "Write a SARIF 2.1.0 report, for code scanning"},
    ReportOption{"--junit", &ReportFiles::junit, "Write a JUnit XML report, with a test case for each model"},
    ReportOption{"--html", &ReportFiles::html, "Write one self-contained page that draws each failure"},
};

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

template <typename Number>
std::optional<Number> parse_number(std::string_view text, Number least, Number most) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= least && value <= most)) return {};
  return value;
}

// Declares one command's options, under the heading last given to `section`.
class Declarations {
 public:
  explicit Declarations(CLI::App& app) : app_(app) {}

  void section(const char* heading) { app_.option_defaults()->group(heading); }
  CLI::Option* flag(const char* name, bool& target, const char* help) { return app_.add_flag(name, target, help); }

  CLI::Option* value(const char* name, const std::string& label, const char* help,
                     const std::function<void(const std::string&)>& take) {
    return app_.add_option_function<std::string>(name, take, help)->type_name(label)->take_last();
  }

  CLI::Option* text(const char* name, const char* label, std::string& target, const char* help) {
    return value(name, label, help, [name, &target](const std::string& word) {
      if (word.empty()) throw CLI::ValidationError(fmt::format("{} needs a value", name));
      target = word;
    });
  }

  // Takes one word each time that it is given.
  CLI::Option* list(const char* name, const char* label, std::vector<std::string>& target, const char* help) {
    return app_.add_option(name, target, help)->type_name(label)->allow_extra_args(false);
  }

  template <typename Number, typename Target>
  CLI::Option* number(const char* name, const char* label, Target& target, Number least, Number most,
                      const char* help) {
    return value(name, label, help, [=, &target](const std::string& word) {
      const std::optional<Number> parsed = parse_number(word, least, most);
      if (!parsed) {
        throw CLI::ValidationError(fmt::format("{} needs a number from {} to {}, not '{}'", name, least, most, word));
      }
      target = *parsed;
    });
  }

  // The words are in the order of the target's values.
  template <typename Target>
  CLI::Option* choice(const char* name, const std::vector<std::string>& words, Target& target, const char* help) {
    const std::string label = CLI::detail::join(words, "|");
    return value(name, label, help, [=, &target](const std::string& word) {
      const auto found = std::find(words.begin(), words.end(), word);
      if (found == words.end()) throw CLI::ValidationError(fmt::format("{} needs {}, not '{}'", name, label, word));
      target = static_cast<Target>(found - words.begin());
    });
  }

 private:
  CLI::App& app_;
};

void parse_shard(const std::string& word, SearchOptions& search) {
  const std::size_t slash = word.find('/');
  const auto count = parse_number(word.substr(slash + 1), 1, std::numeric_limits<int>::max());
  const auto index = parse_number(word.substr(0, slash), 1, count.value_or(0));
  if (slash == std::string::npos || !index) {
    throw CLI::ValidationError(fmt::format("--shard needs K/N with K from 1 to N, not '{}'", word));
  }
  search.shard = *index - 1;
  search.shards = *count;
}

// What every command takes.
Declarations add_command(CLI::App& app, const char* name, const char* summary, Options& options) {
  CLI::App& command = *app.add_subcommand(name, summary);
  command.footer("Compiler flags follow `--`, as in: ordo " + std::string(name) + " queue.cpp -- -Iinclude -DSLOTS=2");
  command
      .add_option("FILE", options.files, "Each file that defines main is a model; the rest are linked into every model")
      ->type_name("");
  Declarations declare(command);
  declare.section("Sources");
  declare.text("-p", "BUILD_DIR", options.build_folder, "Take each file's flags from compile_commands.json");
  declare.list("--target", "FILE", options.target_files,
               "Add the sources and flags that ordo_add_model listed in FILE");
  declare.text("--filter", "PATTERN", options.filter, "Take only these GoogleTest tests, as --gtest_filter does");
  declare.flag("--no-cache", options.no_cache, "Compile even if nothing changed");
  declare.section("Reports");
  for (const ReportOption& report : report_options) {
    declare.text(report.name, "FILE", options.reports.*report.file, report.help);
  }
  declare.flag("--full-trace", options.full_trace, "Print every event of a long trace");
  declare.section("Search");
  declare.number("-j,--jobs", "N", options.search.jobs, 1, most_jobs, "Processes to use (default: every core)");
  declare.number("--timeout", "SECONDS", options.timeout, 0.001, longest_timeout,
                 "Stop as incomplete after this long, compiling included");
  declare.number("--seed", "N", options.seed, std::uint64_t{0}, std::numeric_limits<std::uint64_t>::max(),
                 "Seed of a random search (default: 0)");
  declare.text("--replay", "TOKEN", options.replay, "Run only the execution that a report named");
  declare.flag("--outputs", options.search.outputs, "List every distinct standard output");
  declare.flag("--allow-leaks", options.search.allow_leaks, "Do not fail on memory that is unreachable at exit");
  return declare;
}

// What the commands that run an engine take.
void add_engine_options(Declarations& declare, Options& options) {
  SearchOptions& search = options.search;
  declare.choice("--engine", {"exhaustive", "relacy"}, search.engine,
                 "Prove (the default), or sample with Relacy, which proves nothing");
  declare.choice("--consume", {"dependency", "acquire"}, search.consume_as_acquire,
                 "Whether consume orders only dependent accesses (the default) or means acquire");
  declare.number("--max-steps", "N", search.max_steps, 1, most_steps,
                 "Most synchronising operations in one execution (default: 10000)");
  declare.section("Relacy");
  declare.choice("--search", {"random", "bounded", "full"}, search.relacy.search, "Its scheduler (default: random)");
  declare.number("--iterations", "N", search.relacy.iterations, std::uint64_t{1},
                 std::numeric_limits<std::uint64_t>::max(), "Executions of the random search (default: 20000)");
  declare.number("--context-bound", "N", search.relacy.context_bound, 0, 1000,
                 "Preemptions in the bounded search (default: 2)");
}

void add_commands(CLI::App& app, Options& options) {
  Declarations check = add_command(app, "check", "Search every execution of each model for a failure", options);
  check.value("--shard", "K/N", "Search only part K of N",
              [&](const std::string& word) { parse_shard(word, options.search); });
  check.flag("--gdb", options.gdb, "With --replay: stop in GDB at the failure");
  check.text("--replay-here", "MODEL", options.replay_here, "")->group("");
  add_engine_options(check, options);

  Declarations audit = add_command(app, "audit", "Find the memory order that each line needs", options);
  add_engine_options(audit, options);
  audit.section("Audit");
  audit.text("--patch", "FILE", options.patch, "Write the advice as a diff for `git apply`; - is standard output");
  audit.flag("--strict", options.strict, "Exit 1 on any order that is too strong, unproven or unreached");
  audit.list("--only", "PATH", options.only, "Audit only this file or folder, even a system header; may be repeated");
  audit.flag("--evidence", options.evidence, "Print the execution that fails with each order a step weaker");
  audit.text("--markdown", "FILE", options.markdown, "Write the table of orders as Markdown");
  audit.flag("--no-consume-note", options.no_consume_note, "Do not look for where consume would do; saves a build");

  Declarations stress = add_command(app, "stress", "Run each program on real threads under ThreadSanitizer", options);
  stress.number("--rounds", "N", options.stress.rounds, std::uint64_t{1}, std::numeric_limits<std::uint64_t>::max(),
                "Runs of each program (default: 500, or as many as start in 10 seconds)");
  stress.number("--watchdog", "SECONDS", options.stress.watchdog_seconds, 0.1, longest_timeout,
                "How long a round may spin before it is a livelock (default: 10)");
}

// Refuses options that would otherwise be ignored.
void require_consistent(const CLI::App& command, const Options& options) {
  const auto require = [&](const char* option, bool condition, const char* what) {
    const CLI::Option* declared = command.get_option_no_throw(option);
    if (declared != nullptr && declared->count() > 0 && !condition) {
      throw CLI::ValidationError(fmt::format("{} needs {}", option, what));
    }
  };
  const SearchOptions& search = options.search;
  const bool relacy = search.engine == EngineKind::relacy;
  require("--search", relacy, "--engine relacy");
  require("--iterations", relacy && search.relacy.search == engine::RelacySearch::random,
          "--engine relacy and its random search");
  require("--context-bound", relacy && search.relacy.search == engine::RelacySearch::bounded,
          "--engine relacy --search bounded");
  require("--consume", !relacy || search.consume_as_acquire, "the exhaustive engine to follow dependencies");
  require("--shard", !relacy, "the exhaustive engine; give each Relacy run its own --seed");
  require("--shard", options.replay.empty(), "a search, not --replay");
  require("--gdb", !options.replay.empty(), "--replay TOKEN");
  require("--replay", options.command != "audit", "`ordo check`");
  if (options.files.empty() && options.target_files.empty() && options.replay_here.empty()) {
    throw CLI::ValidationError(fmt::format("no source file; try `ordo {} --help`", options.command));
  }
  std::vector<std::string> outputs{options.patch, options.markdown};
  for (const ReportOption& report : report_options) outputs.push_back(options.reports.*report.file);
  for (const std::string& file : outputs) {
    if (file.empty() || std::count(outputs.begin(), outputs.end(), file) == 1 || file == "/dev/null") continue;
    throw CLI::ValidationError("only one report can go to " + (file == "-" ? "standard output" : file));
  }
}

// Whoever asked for a report gets the error in it, wherever parsing stopped.
ReportFiles reports_asked_for(const std::vector<std::string>& words) {
  ReportFiles files;
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (const ReportOption& report : report_options) {
      const std::string joined = std::string(report.name) + "=";
      if (words[i] == report.name && i + 1 < words.size() && !words[i + 1].starts_with("--")) {
        files.*report.file = words[i + 1];
      }
      if (words[i].starts_with(joined)) files.*report.file = words[i].substr(joined.size());
    }
  }
  return files;
}

std::string unexpected(const CLI::App& app) {
  const std::string word = app.remaining(/*recurse=*/true).front();
  if (!word.starts_with('-')) return fmt::format("unknown command '{}'; try `ordo --help`", word);
  return fmt::format("unknown option '{}'{}", word, word.starts_with("--") ? "" : "; compiler flags go after `--`");
}

}  // namespace

ParsedOptions parse_options(const std::vector<std::string>& arguments) {
  ParsedOptions parsed;
  Options& options = parsed.options;
  options.search.jobs = available_cores();
  const auto divider = std::find(arguments.begin(), arguments.end(), "--");
  const std::vector<std::string> words(arguments.begin(), divider);
  if (divider != arguments.end()) options.flags.assign(divider + 1, arguments.end());

  CLI::App app("Checks concurrent C++ and C against the C++ memory model, and audits its memory orders.", "ordo");
  app.set_version_flag("--version", "ordo " ORDO_VERSION);
  app.require_subcommand(0, 1);
  app.allow_extras();
  app.footer("Exit codes: 0 verified or passed, 1 failed, 2 error, 3 incomplete.");
  add_commands(app, options);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
    if (app.remaining_size(/*recurse=*/true) > 0) throw CLI::ValidationError(unexpected(app));
    if (app.get_subcommands().empty()) throw CLI::ValidationError("no command; try `ordo --help`");
    options.command = app.get_subcommands().front()->get_name();
    options.search.relacy.seed = options.seed;
    require_consistent(*app.get_subcommands().front(), options);
  } catch (const CLI::CallForHelp&) {
    parsed.help = app.help();
  } catch (const CLI::CallForVersion& version) {
    parsed.help = std::string(version.what()) + "\n";
  } catch (const CLI::ParseError& error) {
    parsed.error = error.what();
    options.reports = reports_asked_for(words);
  }
  return parsed;
}

}  // namespace ordo::cli
