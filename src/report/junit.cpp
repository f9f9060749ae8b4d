// The JUnit XML report: a test case for each model, and one for an audit.
#include <fmt/core.h>

#include "report/audit_text.h"
#include "report/formats.h"
#include "report/source_text.h"
#include "report/text.h"

namespace ordo::report {
namespace {

struct TestCase {
  std::string name;
  double seconds = 0;
  std::string outcome;  // "failure", "error", or empty for a pass.
  std::string type;
  std::string message;
  std::string text;
};

// A search that was cut short is an error, not a skipped test: it must not leave a build green.
TestCase model_case(const ModelReport& model, const Report& report) {
  const Result& result = model.result;
  TestCase test{model.name.empty() ? "ordo" : model.name, result.seconds, "", "", "", model_text(model, report, {})};
  if (result.failure) {
    test.outcome = "failure";
    test.type = name(result.failure->kind);
    test.message = result.failure->message;
  } else if (result.verdict > Verdict::passed) {
    test.outcome = "error";
    test.type = name(result.verdict);
    test.message = result.reason.substr(0, result.reason.find('\n'));
  }
  return test;
}

TestCase audit_case(const audit::Audit& audit, bool objects) {
  return {"memory orders",
          audit.seconds,
          objects ? "failure" : "",
          "strict",
          counted(audit.objections.size(), "objection"),
          audit_text(audit, {.strict = objects}, {})};
}

}  // namespace

std::string junit_report(const Report& report) {
  std::vector<TestCase> tests;
  for (const ModelReport& model : report.models) tests.push_back(model_case(model, report));
  if (report.audit) tests.push_back(audit_case(*report.audit, report.objects));

  const std::string suite = report.command.empty() ? "ordo" : "ordo." + report.command;
  int failures = 0;
  int errors = 0;
  double seconds = 0;
  std::string cases;
  for (const TestCase& test : tests) {
    failures += test.outcome == "failure" ? 1 : 0;
    errors += test.outcome == "error" ? 1 : 0;
    seconds += test.seconds;
    const std::string opening = test.outcome.empty() ? "system-out"
                                                     : fmt::format(R"({} type="{}" message="{}")", test.outcome,
                                                                   test.type, escape_markup(test.message));
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n", suite,
                         escape_markup(test.name), test.seconds);
    cases += fmt::format("      <{}>{}</{}>\n    </testcase>\n", opening, escape_markup(test.text),
                         test.outcome.empty() ? opening : test.outcome);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0}>
{1}  </testsuite>
</testsuites>
)",
                     fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")", suite, tests.size(),
                                 failures, errors, seconds),
                     cases);
}

}  // namespace ordo::report
