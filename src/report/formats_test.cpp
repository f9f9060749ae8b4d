// Every format, on a failure and an audit whose names are as awkward as names can be.
#include "report/formats.h"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "instrument/driver/process.h"
#include "instrument/driver/scratch_test.h"
#include "instrument/driver/toolchain.h"
#include "report/source_text.h"
#include "report/text.h"

namespace ordo::report {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

const std::string file_name = "it's \"a\" <script> é&.cpp";
const std::string variable = "<script>document.title='run'</script>ü";
const std::string variable_as_markup = "&lt;script&gt;document.title=&apos;run&apos;&lt;/script&gt;ü";

class Formats : public driver::ScratchTest {
 protected:
  Formats() {
    write(file_name, "\xEF\xBB\xBF// <b>\r\n/*é*/ x.store(1, seq_cst);\r\nuse(x);\r\n");
    Failure failure;
    failure.kind = FailureKind::data_race;
    failure.message = "data race on " + variable;
    failure.frames = {{at(3, 5), "main"}};
    failure.threads = {"main", variable};
    failure.output = "\x1b[2J\xFF\n";
    failure.trace = {event(1, "store"), event(0, "load"), event(1, "write"), event(0, "read")};
    failure.trace[1].reads_from = failure.trace[1].synchronizes_with = 0;
    failure.trace[2].culprit = failure.trace[3].culprit = true;

    audit::Finding finding;
    finding.site = {at(2, 10), SiteOperation::store, Order::seq_cst};
    finding.position = at(2, 19);
    finding.status = audit::Status::too_strong;
    finding.needs = Order::release;
    finding.evidence.emplace_back().failure = failure;
    finding.edits = {{at(2, 19), at(2, 26), "release"}};
    audit_.models = {{file_name, {}}};
    audit_.sites = {finding};
    audit_.objections = {{"too-strong", finding.position, "release will do"}};

    report_.command = "check";
    report_.models = {{file_name, here(file_name), {}, "token", "ordo check"}};
    result().verdict = Verdict::failed;
    result().failure = failure;
  }

  static Position at(int line, int column) { return {here(file_name), line, column}; }

  static TraceEvent event(int thread, const char* action) {
    TraceEvent made;
    made.thread = thread;
    made.frames = {{at(2, 10), "f"}};
    made.action = action;
    made.variable = variable;
    return made;
  }

  Result& result() { return report_.models[0].result; }

  void make_audit() {
    result() = {};
    result().verdict = Verdict::verified;
    report_.audit = audit_;
  }

  Report report_;
  audit::Audit audit_;
};

TEST_F(Formats, TextIsLikeACompilers) {
  const std::string text = model_text(report_.models[0], report_, {});
  EXPECT_THAT(text, testing::StartsWith(file_name + ":3:5: error: data race on " + variable + "\n" +
                                        "    3 | use(x);\n"
                                        "      |     ^\n"));
  EXPECT_THAT(text,
              AllOf(HasSubstr("reads and synchronises with #1"), HasSubstr("\\x1b[2J\\xff"), Not(Contains('\x1b'))));
}

TEST_F(Formats, ALongTraceKeepsItsCulpritsAndWhatTheyRead) {
  std::vector<TraceEvent> trace(5000, event(0, "load"));
  trace[1000].culprit = trace[3000].culprit = true;
  trace[3000].reads_from = 7;
  const std::vector<int> shown = events_that_fit(trace, 30);
  EXPECT_EQ(shown.size(), 30U);
  EXPECT_THAT(shown, testing::IsSupersetOf({7, 1000, 1001, 2999, 3000, 4999}));
}

TEST_F(Formats, AShortenedTraceKeepsItsLinksAndSaysSo) {
  Failure& failure = *result().failure;
  failure.trace.insert(failure.trace.begin(), 500, event(1, "update"));
  failure.trace[7].action = "first";
  failure.trace[500].reads_from = 7;
  failure.trace[501].reads_from = failure.trace[501].synchronizes_with = 500;
  shorten(failure, 4);
  ASSERT_EQ(failure.trace.size(), 5U);
  EXPECT_EQ(failure.trace[0].action, "first");
  EXPECT_EQ(failure.trace[1].reads_from, 0);
  EXPECT_EQ(failure.trace[2].synchronizes_with, 1);
  EXPECT_THAT(failure.notes, Contains(HasSubstr("5 of the 504 events")));
}

TEST_F(Formats, JsonGivesTheWorstVerdictAndTheTotals) {
  result().executions = 2;
  report_.models.insert(report_.models.begin(), {"other.cpp", "", {}, "", ""});
  result().verdict = Verdict::verified;
  result().executions = 5;
  const json parsed = json::parse(json_report(report_));
  EXPECT_EQ(parsed["verdict"], "failed");
  EXPECT_EQ(parsed["kind"], "data-race");
  EXPECT_EQ(parsed["executions"], 7);
  EXPECT_EQ(parsed["failure"]["frames"][0]["file"], file_name);
  EXPECT_EQ(parsed["failure"]["trace"][1]["variable"], variable);
  EXPECT_EQ(parsed["models"][0]["verdict"], "verified");
}

TEST_F(Formats, JsonGivesAnAuditsAdviceAndEvidence) {
  make_audit();
  json site = json::parse(json_report(report_))["sites"][0];
  EXPECT_EQ(site["column"], 19);
  EXPECT_EQ(site["needs"], "release");
  EXPECT_EQ(site["evidence"][0]["failure"]["kind"], "data-race");
}

TEST_F(Formats, SarifHasAFlowForEachThread) {
  json found = json::parse(sarif_report(report_))["runs"][0]["results"][0];
  EXPECT_EQ(found["ruleId"], "data-race");
  EXPECT_EQ(found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "it%27s%20%22a%22%20%3Cscript%3E%20%C3%A9%26.cpp");
  ASSERT_EQ(found["codeFlows"][0]["threadFlows"].size(), 2U);
  EXPECT_EQ(found["codeFlows"][0]["threadFlows"][0]["locations"][1]["executionOrder"], 4);
  EXPECT_EQ(found["relatedLocations"].size(), 2U);
}

TEST_F(Formats, SarifFixesCountCharacters) {
  make_audit();
  json found = json::parse(sarif_report(report_))["runs"][0]["results"][0];
  EXPECT_EQ(found["fixes"][0]["artifactChanges"][0]["replacements"][0], json::parse(R"({
    "deletedRegion": {"startLine": 2, "startColumn": 18, "endLine": 2, "endColumn": 25},
    "insertedContent": {"text": "release"}})"));
}

TEST_F(Formats, JunitEscapesNames) {
  EXPECT_THAT(junit_report(report_),
              AllOf(HasSubstr(R"(tests="1" failures="1" errors="0")"), HasSubstr(variable_as_markup),
                    HasSubstr("name=\"it&apos;s &quot;a&quot; &lt;script&gt; é&amp;.cpp\""), Not(Contains('\x1b'))));
}

TEST_F(Formats, AnIncompleteSearchIsGreenNowhere) {
  result() = {};
  result().verdict = Verdict::incomplete;
  EXPECT_EQ(exit_code(report_), 3);
  EXPECT_THAT(junit_report(report_), HasSubstr(R"(errors="1")"));
  EXPECT_EQ(json::parse(sarif_report(report_))["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

TEST_F(Formats, AStrictAuditFailsItsTestCase) {
  make_audit();
  EXPECT_THAT(junit_report(report_), HasSubstr(R"(tests="2" failures="0")"));
  report_.objects = true;
  EXPECT_THAT(junit_report(report_), HasSubstr(R"(tests="2" failures="1")"));
  EXPECT_EQ(exit_code(report_), 1);
}

TEST_F(Formats, HtmlEscapesNames) {
  report_.audit = audit_;
  EXPECT_THAT(html_report(report_), AllOf(HasSubstr(variable_as_markup), HasSubstr("// &lt;b&gt;</code>"),
                                          Not(HasSubstr("<script")), Not(HasSubstr("http"))));
}

TEST_F(Formats, ChromiumDrawsThePage) {
  driver::Command browser;
  try {
    browser = {driver::find_program("chromium")};
  } catch (const std::runtime_error& error) {
    GTEST_SKIP() << error.what();
  }
  report_.audit = audit_;
  write("page.html", html_report(report_) + R"(<script>
    const drawn = selector => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility()).length;
    const facts = [document.title, document.scripts.length, drawn('.event'), drawn('.event.culprit'),
                   drawn('g.reads-from'), drawn('g.synchronizes'), drawn('g.race')];
    document.querySelector('summary').click();
    const fits = [...document.querySelectorAll('.event')].every(
        event => event.querySelector('text').getBBox().width < event.querySelector('rect').getBBox().width);
    document.body.textContent = [...facts, drawn('.event'), fits].join('|');
  </script>)");
  browser.insert(browser.end(), {"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                                 "--disable-background-networking", "--disable-component-update",
                                 "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + here("profile"),
                                 "--dump-dom", "file://" + here("page.html")});
  if (geteuid() == 0) browser.emplace_back("--no-sandbox");  // Chromium will not otherwise start as root.
  EXPECT_THAT(driver::run_all({browser}, 1, {}).front().output, HasSubstr("ordo check: failed|1|4|2|1|1|1|8|true"));
}

}  // namespace
}  // namespace ordo::report
