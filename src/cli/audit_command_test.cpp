// `ordo audit` with the real compiler and engines. The models are in C, which compiles many times faster.
#include "cli/audit_command.h"

#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "audit/lattice.h"
#include "cli/models.h"
#include "instrument/driver/scratch_test.h"
#include "instrument/driver/toolchain.h"

namespace ordo::cli {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

constexpr const char* box_header =
    "#include <stdatomic.h>\r\n"
    "atomic_int ready;\r\n"
    "static void put(void) { ready = 1; }\r\n"
    "static int has(void) { return atomic_load_explicit(&ready, memory_order_seq_cst); }\r\n";

// If it is to `check` the payload, it relies on the box to publish.
std::string box_model(bool check) {
  return fmt::format(R"(#include <pthread.h>
#include "a é/box.h"
int payload;
void* writer(void* unused) {{ payload = 7; put(); return unused; }}
int main(void) {{
  pthread_t thread;
  pthread_create(&thread, 0, writer, 0);
  int wrong = has() && {} && payload != 7;
  pthread_join(thread, 0);
  return wrong;
}}
)",
                     int{check});
}

class AuditCommand : public driver::ScratchTest {
 protected:
  AuditCommand() {
    setenv("ORDO_CACHE_DIR", here("cache").c_str(), 1);
    write("a é/box.h", box_header);
    write("reads.c", box_model(true));
    write("ignores.c", box_model(false));
  }

  static std::string run(const std::string& script) {
    const std::string folder = driver::own_executable().parent_path();
    return driver::run_all({{"sh", "-c", "PATH=$0:$PATH; " + script + "; printf 'exit %d' $?", folder}}, 1, {})[0]
        .output;
  }
};

TEST_F(AuditCommand, PatchesAHeaderForAllItsModelsAndThenPassesTheGate) {
  EXPECT_THAT(run("ordo audit ignores.c reads.c --strict --patch p --markdown t"),
              AllOf(HasSubstr("seq_cst is stronger than needed: release will do"), HasSubstr("xchg -> mov"),
                    EndsWith("exit 1")));
  EXPECT_EQ(driver::read_file("a é/box.h"), box_header);
  EXPECT_THAT(*driver::read_file("t"), HasSubstr("| a é/box.h:4 | ready | load | seq_cst | acquire |"));
  EXPECT_THAT(run("git apply p && ordo audit ignores.c reads.c --strict"),
              AllOf(HasSubstr("2 right"), EndsWith("exit 0")));
  EXPECT_THAT(*driver::read_file("a é/box.h"),
              HasSubstr("{ atomic_store_explicit(&ready, 1, memory_order_release); }\r\n"));
}

TEST_F(AuditCommand, PatchesEachFileInItsOwnLanguageAndThroughALink) {
  std::filesystem::create_symlink("a é/box.h", "link.h");
  write("box.c",
        "#include \"link.h\"\nint use(void) {\n  put();\n  atomic_thread_fence(memory_order_seq_cst);\n  return "
        "!has();\n}\n");
  write("main.cpp",
        "namespace std { enum { memory_order_relaxed, memory_order_seq_cst = 5 }; }\n"
        "using std::memory_order_seq_cst;\nextern \"C\" int use();\n"
        "int x;\nint main() { return use() + __atomic_load_n(&x, memory_order_seq_cst); }\n");
  EXPECT_THAT(run("ordo audit main.cpp box.c --patch - | git apply && ordo audit main.cpp box.c --strict"),
              AllOf(HasSubstr("4 too strong;"), HasSubstr("3 right;"), EndsWith("exit 0")));
  EXPECT_THAT(*driver::read_file("box.c"), HasSubstr("  put();\n  return"));
}

TEST_F(AuditCommand, AnErrorLeavesNoOlderPatch) {
  write("broken.c", "?");
  EXPECT_THAT(run("echo old > p; ordo audit broken.c --patch p; test -s p"), EndsWith("exit 1"));
  EXPECT_THAT(run("ordo audit reads.c --patch p --markdown p"), HasSubstr("only one report can go to p"));
}

TEST_F(AuditCommand, EvidenceReplaysOnTheSourceAsWritten) {
  for (const std::string engine : {"exhaustive", "relacy --iterations 300"}) {
    EXPECT_THAT(
        run("ordo audit ignores.c reads.c --engine " + engine + " | sed -n 's/^  replay: //p' | head -1 | sh"),
        AllOf(HasSubstr("data race on `payload`"), ContainsRegex("store ready = 1 .relaxed"), EndsWith("exit 1")));
  }
}

TEST_F(AuditCommand, RelacyLeavesUnprovenWhatItCannotBreak) {
  EXPECT_THAT(run("ordo audit ignores.c --engine relacy --iterations 300 --patch p && test ! -s p"),
              AllOf(HasSubstr("2 unproven"), EndsWith("exit 0")));
}

TEST_F(AuditCommand, SystemHeadersAreAuditedOnlyWhenAskedFor) {
  write("system.c", "#include <box.h>\nint main(void) { put(); }\n");
  write("a é/unused.h", "void f(atomic_int* x) { atomic_store(x, 1); }\n");
  EXPECT_THAT(run("ordo audit system.c --strict -- -isystem 'a é'"),
              AllOf(HasSubstr("no memory order"), EndsWith("exit 0")));
  EXPECT_THAT(
      run("ordo audit system.c --only 'a é' -- -isystem 'a é'"),
      AllOf(HasSubstr("no model shares"), HasSubstr("box.h:4:60: warning: no execution"), HasSubstr("unused.h:1:25")));
  EXPECT_THAT(run("ordo audit system.c --only missing"),
              AllOf(HasSubstr("--only missing: no such"), EndsWith("exit 2")));
}

TEST_F(AuditCommand, AFaultInTheLogicIsShownAndNotRepaired) {
  write("logic.c", "#include \"a é/box.h\"\nint main(void) { put(); return has(); }\n");
  EXPECT_THAT(run("ordo audit logic.c --patch p"), AllOf(HasSubstr("the fault is in the logic"),
                                                         Not(HasSubstr("compiled and verified")), EndsWith("exit 1")));
}

// Two threads each touch two atomics, perhaps with a fence between. The outcome is all that they read and left.
class RandomProgram {
 public:
  explicit RandomProgram(std::mt19937& random) {
    for (int thread = 0; thread < 2; ++thread) {
      text_ += fmt::format("void* t{}(void* unused) {{\n", thread);
      add_access(random, thread, 2 * thread);
      if (random() % 3 == 0) add("atomic_thread_fence(@);", {SiteOperation::fence});
      add_access(random, 1 - thread, 2 * thread + 1);
      text_ += "return unused; }\n";
    }
  }

  // Each order is seq_cst, or with `random` perhaps any other. It fails on an outcome that is not `allowed`.
  std::string source(std::mt19937* random, const std::string& allowed) const {
    std::string text = text_;
    for (const SiteOperation operation : operations_) {
      const std::vector<Order> orders = audit::orders_between(operation, Order::relaxed, Order::seq_cst);
      const Order order = random && (*random)() % 3 == 0 ? orders[(*random)() % orders.size()] : Order::seq_cst;
      text.replace(text.find('@'), 1, fmt::format("memory_order_{}", name(order)));
    }
    return fmt::format(R"(#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
atomic_int x[2];
int r[4];
{}int main(void) {{
  pthread_t a, b;
  pthread_create(&a, 0, t0, 0), pthread_create(&b, 0, t1, 0), pthread_join(a, 0), pthread_join(b, 0);
  int outcome = r[0] | r[1] << 4 | r[2] << 8 | r[3] << 12 | *(int*)&x[0] << 16 | *(int*)&x[1] << 20;
  printf("outcome == %d || ", outcome);
  return !({});
}}
)",
                       text, allowed);
  }

 private:
  void add(const std::string& line, std::initializer_list<SiteOperation> operations) {
    text_ += line + "\n";
    operations_.insert(operations_.end(), operations);
  }

  void add_access(std::mt19937& random, int atomic, int result) {
    using enum SiteOperation;
    const auto kind = random() % 8;
    if (kind < 3) return add(fmt::format("r[{}] = atomic_load_explicit(&x[{}], @);", result, atomic), {load});
    if (kind < 6) return add(fmt::format("atomic_store_explicit(&x[{}], {}, @);", atomic, result + 1), {store});
    if (kind < 7) return add(fmt::format("r[{}] = atomic_fetch_add_explicit(&x[{}], 5, @);", result, atomic), {update});
    add(fmt::format("atomic_compare_exchange_strong_explicit(&x[{}], &r[{}], 9, @, @);", atomic, result),
        {exchange_success, exchange_failure});
  }

  std::string text_;
  std::vector<SiteOperation> operations_;
};

// Searches the model under every assignment that would be a better answer than the advice. None may be verified.
class BruteForce {
 public:
  BruteForce(Session& session, const audit::Audit& audit)
      : models_(session, gather_sources(session.options())), audit_(audit), repairs_(audit.verdict == Verdict::failed) {
    for (const audit::Finding& finding : audit.sites) advice_[finding.site] = finding.needs.value();
    if (repairs_) return;
    options_.allowed_load_buffering.emplace();
    for (const LoadBufferingPair& pair : audit.models[0].result.load_buffering) {
      options_.allowed_load_buffering->emplace(pair.read, pair.write);
    }
  }

  int confirm() {
    EXPECT_TRUE(verifies(advice_));
    try_all({}, 0, true);
    return searches_;
  }

 private:
  bool verifies(const Orders& orders) {
    options_.orders = orders;
    ++searches_;
    return models_.search(models_.all()[0], options_).verdict == Verdict::verified;
  }

  void try_all(Orders orders, int extra_cost, bool is_below) {
    if (orders.size() == advice_.size()) {
      if (extra_cost < 0 || (is_below && orders != advice_)) EXPECT_FALSE(verifies(orders));
      return;
    }
    const Site& site = audit_.sites[orders.size()].site;
    for (const Order order : audit::orders_between(site.operation, repairs_ ? site.order : Order::relaxed,
                                                   repairs_ ? Order::seq_cst : site.order)) {
      orders[site] = order;
      try_all(orders, extra_cost + audit::cost(site.operation, order) - audit::cost(site.operation, advice_[site]),
              is_below && at_least(advice_[site], order));
    }
  }

  Models models_;
  const audit::Audit& audit_;
  bool repairs_;
  Orders advice_;
  SearchOptions options_;
  int searches_ = 0;
};

TEST_F(AuditCommand, AdviceOnRandomProgramsIsVerifiedAndMinimalByBruteForce) {
  const Options options =
      parse_options({"audit", "random.c", "--json", "-", "--jobs", "1", "--no-consume-note"}).options;
  std::map<audit::Status, int> seen;
  int searches = 0;
  for (unsigned seed = 0; seed < 48; ++seed) {
    std::mt19937 random(seed);
    const RandomProgram program(random);
    write("random.c", program.source(nullptr, "1"));
    Session session(options);
    Models strongest(session, gather_sources(options));
    SearchOptions listing;
    listing.outputs = true;
    const std::string source = program.source(
        &random, fmt::format("{}0", fmt::join(strongest.search(strongest.all()[0], listing).outputs, "")));
    SCOPED_TRACE(source);
    write("random.c", source);

    run_audit(session);
    const audit::Audit& audit = session.report().audit.value();
    searches += BruteForce(session, audit).confirm();
    for (const audit::Finding& finding : audit.sites) ++seen[finding.status];
  }
  EXPECT_GT(searches, 500);
  for (const audit::Status status : {audit::Status::right, audit::Status::too_strong, audit::Status::too_weak}) {
    EXPECT_GE(seen[status], 4) << name(status);
  }
}

}  // namespace
}  // namespace ordo::cli
