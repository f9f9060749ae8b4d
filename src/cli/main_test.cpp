// The ordo command as a user meets it. The models are in C, which compiles many times faster.
#include <fmt/core.h>

#include <cstdlib>

#include "cli/command_test.h"

namespace ordo::cli {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* flag_model = R"(#include <pthread.h>
#include <stdatomic.h>
int payload;
atomic_int ready;
void* publish(void* unused) {
  payload = 7;
  atomic_store_explicit(&ready, 1, ORDER);
  return unused;
}
int main(void) {
  pthread_t writer;
  int mine = payload + 41;
  pthread_create(&writer, 0, publish, 0);
  while (!atomic_load_explicit(&ready, LOAD)) {}
  mine += payload;
  pthread_join(writer, 0);
  return mine != 48;
}
)";

// It has N! executions.
constexpr const char* counter_model = R"(#include <pthread.h>
#include <stdatomic.h>
atomic_long total;
void* add(void* amount) { total += (long)amount; return 0; }
int main(void) {
  pthread_t threads[N];
  for (long i = 0; i < N; i++) pthread_create(&threads[i], 0, add, (void*)(i + 1));
  for (long i = 0; i < N; i++) pthread_join(threads[i], 0);
}
)";

const std::string racy = " -- -DORDER=memory_order_relaxed -DLOAD=memory_order_acquire";
const std::string sound = " -- -DORDER=memory_order_release -DLOAD=memory_order_acquire";

class Command : public CommandTest {
 protected:
  Command() {
    write("flag.c", flag_model);
    write("counter.c", counter_model);
  }
};

TEST_F(Command, VerifiesAndStatesTheMemoryModel) {
  EXPECT_THAT(run("ordo check counter.c -- -DN=3"),
              testing::MatchesRegex("counter.c: verified: 6 executions under RC11 with C\\+\\+20 release sequences "
                                    "\\[.* s\\]\nexit 0"));
}

TEST_F(Command, RefusesBadInputInOneLine) {
  write("library.c", "int x;");
  const std::pair<const char*, const char*> cases[]{
      {"check missing.c", "cannot read missing.c: No such file or directory"},
      {"check tmp", "tmp is a folder; name the source files in it"},
      {"check library.c", "library.c does not define main"},
      {"check", "no source file; try `ordo check --help`"},
      {"chek flag.c", "unknown command 'chek'; try `ordo --help`"},
      {"check flag.c --fast", "unknown option '--fast'"},
      {"check flag.c -DX", "unknown option '-DX'; compiler flags go after `--`"},
      {"check flag.c --jobs 0", "-j,--jobs needs a number from 1 to 1024, not '0'"},
      {"check flag.c --engine best", "--engine needs exhaustive|relacy, not 'best'"},
      {"check flag.c --shard 3/2", "--shard needs K/N with K from 1 to N, not '3/2'"},
      {"check flag.c --iterations 5", "--iterations needs --engine relacy and its random search"},
      {"check flag.c --gdb", "--gdb needs --replay TOKEN"},
      {"check flag.c --replay 1.0", "'1.0' is not a replay token; copy the whole of it from a report"},
      {"check flag.c --html no/page.html", "cannot write no/page.html: No such file or directory"},
      {"check counter.c --json flag.c", "cannot write flag.c: that is the name of a source file"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_EQ(run(fmt::format("ordo {}", arguments)), fmt::format("ordo: error: {}\nexit 2", message));
  }
  EXPECT_EQ(driver::read_file("flag.c"), flag_model);
}

TEST_F(Command, PutsErrorsInTheReport) {
  for (const char* arguments : {"--fast --json -", "flag.c --json -"}) {
    EXPECT_THAT(run(fmt::format("ordo check {}", arguments)),
                AllOf(testing::StartsWith("{\n  \"verdict\": \"error\""), testing::EndsWith("}\nexit 2")));
  }
  EXPECT_THAT(run("ordo check flag.c --junit out.xml"), HasSubstr("flag.c:7:36: error: use of undeclared identifier"));
  EXPECT_THAT(*driver::read_file("out.xml"), HasSubstr("errors=\"1\""));
}

TEST_F(Command, LinksFilesWithoutMainIntoEveryModel) {
  write("answer.c", "int answer(void) { return 42; }");
  write("right.c", "int answer(void); int main(void) { return answer() != 42; }");
  write("wrong.c", "#include <assert.h>\nint answer(void); int main(void) { assert(answer() == 1); }");
  EXPECT_THAT(run("ordo check wrong.c answer.c right.c -- -DNDEBUG"),
              AllOf(HasSubstr("wrong.c: failed: assertion"), HasSubstr("right.c: verified"),
                    testing::EndsWith("failed: 2 models (1 verified, 1 failed)\nexit 1")));
}

TEST_F(Command, PrintsACommandThatReplaysElsewhere) {
  write("a/it's \"$x\" é.c", flag_model);
  fs::copy("a", "b");
  for (const std::string engine : {"exhaustive", "relacy"}) {
    const std::string first = run("cd a && ordo check *.c --engine " + engine + racy);
    const std::string again = run("cd b && " + after(first, "replay: "));
    EXPECT_THAT(again, AllOf(HasSubstr("data race on `payload`"), testing::EndsWith("exit 1")));
    EXPECT_EQ(again.substr(0, again.find(": failed")), first.substr(0, first.find(": failed")));
  }
}

TEST_F(Command, RefusesATokenFromOtherSourcesOrFlags) {
  const std::string replay = "ordo check flag.c --replay " + token_of("ordo check flag.c" + racy);
  const auto refused = AllOf(HasSubstr("comes from other sources"), testing::EndsWith("exit 2"));
  EXPECT_THAT(run(replay + sound), refused);
  write("flag.c", std::string(flag_model) + "int more;");
  EXPECT_THAT(run(replay + racy), refused);
}

TEST_F(Command, StopsTheDebuggerInTheUsersFrame) {
  const std::string replay = "ordo check flag.c --gdb --replay " + token_of("ordo check flag.c" + racy);
  const std::string session = run("printf 'info source\\nprint mine\\nbreak publish\\nrun\\n' | " + replay + racy);
  EXPECT_THAT(session, AllOf(HasSubstr("Current source file is flag.c"), HasSubstr("$1 = 41"),
                             HasSubstr("Breakpoint 1, publish"), testing::EndsWith("exit 1")));
}

TEST_F(Command, FollowsDependenciesOnlyUnderTheStrictConsume) {
  const std::string consume = " -- -DORDER=memory_order_release -DLOAD=memory_order_consume";
  for (int time = 0; time < 2; ++time) EXPECT_THAT(run("ordo check flag.c" + consume), HasSubstr("failed: data-race"));
  EXPECT_THAT(run("ordo check flag.c --consume acquire" + consume), HasSubstr("verified"));
}

TEST_F(Command, ShardsCoverTheSearchAndProveNothingAlone) {
  int total = 0;
  for (int shard = 1; shard <= 3; ++shard) {
    const std::string report = run(fmt::format("ordo check counter.c --shard {}/3 --json - -- -DN=6", shard));
    EXPECT_THAT(report, AllOf(HasSubstr("\"passed\""), Not(HasSubstr("verified"))));
    total += std::stoi(after(report, "\"executions\": "));
  }
  EXPECT_EQ(total, 720);
}

TEST_F(Command, EndsAsIncompleteOnATimeoutOrInterrupt) {
  const auto incomplete = testing::EndsWith("exit 3");
  EXPECT_THAT(run("ordo check counter.c --timeout 0.001 -- -DN=14"), AllOf(HasSubstr("while compiling"), incomplete));
  EXPECT_THAT(run("ordo check counter.c --timeout 0.5 -- -DN=14"), AllOf(HasSubstr("incomplete"), incomplete));
  EXPECT_THAT(run("timeout --preserve-status -s INT 1 ordo check counter.c -- -DN=14"),
              AllOf(HasSubstr("interrupted"), incomplete));
}

TEST_F(Command, CleansUpAfterAClosedPipeOrTerminal) {
  run("(sleep 0.2; ordo check counter.c --junit out.xml -- -DN=2) | true");
  EXPECT_TRUE(fs::exists("out.xml"));
  EXPECT_THAT(run("timeout --preserve-status --foreground -s HUP 1 ordo check counter.c --timeout 3 -- -DN=14"),
              testing::EndsWith("exit 3"));
}

TEST_F(Command, SharesTheCacheBetweenRunsSideBySide) {
  EXPECT_EQ(run("for n in 3 4 3 4 3 4; do ordo check counter.c -- -DN=$n | cut -d' ' -f3 & done | sort -n | xargs"),
            "6 6 6 24 24 24\nexit 0");
}

TEST_F(Command, ShowsColourAndProgressOnlyOnATerminal) {
  const std::string on_terminal = " TERM=xterm script -qec 'ordo check counter.c --timeout 2 -j1 -- -DN=14' /dev/null";
  EXPECT_THAT(run("NO_COLOR=" + on_terminal), AllOf(HasSubstr("\x1b[1;33mincomplete"), HasSubstr(" a second")));
  EXPECT_THAT(run("NO_COLOR=1 TERM=xterm script -qec 'ordo check flag.c" + racy + "' /dev/null"),
              AllOf(HasSubstr("error: data race"), Not(HasSubstr("\x1b[0m"))));
  EXPECT_THAT(run("TERM=xterm ordo check flag.c" + racy), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace ordo::cli
