// Edits, diffs, coverage and waivers, on texts in which a `$` marks the compiler's position of each site.
#include "audit/run.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "audit/diff.h"
#include "audit/fake_checker.h"

namespace ordo::audit {
namespace {

using enum Order;
using enum SiteOperation;

struct Need {
  SiteOperation operation;
  Order needs;
  Order written = seq_cst;
};

// A one-file program whose marked sites need the given orders. Both orders of a compare-exchange share a mark.
class Marked {
 public:
  Marked(const std::string& marked, const std::vector<Need>& needs, const std::string& file = "a.cpp")
      : path_(std::filesystem::current_path() / file), checker_({FakeModel()}) {
    std::vector<Position> marks;
    Position at{path_, 1, 1};
    for (const char letter : marked) {
      if (letter == '$') {
        marks.push_back(at);
        continue;
      }
      text_ += letter;
      at = letter == '\n' ? Position{path_, at.line + 1, 1} : Position{path_, at.line, at.column + 1};
    }
    checker_.patched.verdict = Verdict::verified;
    std::size_t mark = 0;
    for (const Need& need : needs) {
      const Site site{marks.at(need.operation == exchange_failure ? mark - 1 : mark++), need.operation, need.written};
      checker_.models[0].sites.push_back(site);
      for (const Order order : orders_between(need.operation, relaxed, seq_cst)) {
        if (!at_least(order, need.needs)) checker_.models[0].faults.push_back({{{site, order}}});
      }
      checker_.patched.sites.push_back({{site.position, site.operation, need.needs}, "x", true});
    }
  }

  Result& patched_result() { return checker_.patched; }

  Audit audit() {
    AuditOptions options;
    options.is_audited = [](const std::string&) { return true; };
    options.is_system = [](const std::string&) { return false; };
    options.is_c = [](const std::string& file) { return file.ends_with(".c"); };
    options.files = {path_};
    options.read = [&](const std::string&) { return text_; };
    options.try_consume = false;
    options.make_patch = true;
    return run_audit(checker_.as_written(), checker_, options);
  }

  std::string edited() {
    std::set<Edit> edits;
    for (const Finding& finding : audit().sites) {
      if (!finding.manual.empty()) return "manual: " + finding.manual;
      edits.insert(finding.edits.begin(), finding.edits.end());
    }
    return apply_edits(SourceFile(path_, text_, false), edits);
  }

  std::string objections() {
    std::string text;
    for (const Objection& one : audit().objections) text += std::to_string(one.position.line) + " " + one.rule + "; ";
    return text;
  }

 private:
  std::string path_;
  std::string text_;
  FakeChecker checker_;
};

// `before` is a statement; `RLX` in `after` stands for the spelled-out order.
void expect_rewrite(const std::string& before, const std::vector<SiteOperation>& operations, std::string after,
                    bool in_c = false) {
  const std::string head = in_c ? "atomic_int x, a[2]; _Atomic(int*) p; {"
                                : "std::atomic<int> x{0}, a[2]; std::atomic<uint8_t> tiny; std::atomic<int*> row; {";
  for (std::size_t at; (at = after.find("RLX")) != std::string::npos;) {
    after.replace(at, 3, in_c ? "memory_order_relaxed" : "std::memory_order_relaxed");
  }
  std::vector<Need> needs;
  for (const SiteOperation operation : operations) needs.push_back({operation, relaxed});
  const std::string got = Marked(head + before, needs, in_c ? "a.c" : "a.cpp").edited();
  EXPECT_EQ(after == "manual" ? got.substr(0, 6) : got, after == "manual" ? after : head + after) << before;
}

TEST(Edits, KeepTheSpellingOfTheOrder) {
  for (const auto& [before, after] : std::map<std::string, std::string>{
           {"x.$load(std::memory_order_seq_cst);", "x.load(std::memory_order_acquire);"},
           {"x.$load( ::std::memory_order :: seq_cst /* ) */ );", "x.load( ::std::memory_order :: acquire /* ) */ );"},
           {"$__atomic_load_n(&x, __ATOMIC_SEQ_CST);", "__atomic_load_n(&x, __ATOMIC_ACQUIRE);"},
           {"using enum std::memory_order; x.$load(seq_cst);", "using enum std::memory_order; x.load(acquire);"},
           {"using namespace std; x.$load();", "using namespace std; x.load(memory_order_acquire);"},
           {"f(memory_order::relaxed); x.$load();", "f(memory_order::relaxed); x.load(memory_order::acquire);"},
           {"$std::atomic_load(&x);", "std::atomic_load_explicit(&x, std::memory_order_acquire);"},
           {"f(R\"(\")\", 1'0); x.$wait(g<1, 2>(3));",
            "f(R\"(\")\", 1'0); x.wait(g<1, 2>(3), std::memory_order_acquire);"},
           {"\xEF\xBB\xBFx.$load();\r\n", "\xEF\xBB\xBFx.load(std::memory_order_acquire);\r\n"},
           {"$assert(x.load() == y.load(memory_order_relaxed));",
            "assert(x.load(memory_order_acquire) == y.load(memory_order_relaxed));"},
           {"x.$load(ORDER);", "manual: the order comes from `ORDER`"},
           {"$LOAD(x);", "manual: the operation is hidden in `LOAD`"},
       }) {
    EXPECT_EQ(Marked(before, {{load, acquire}}).edited(), after);
  }
}

TEST(Edits, GiveACompareExchangeASecondOrderOnlyIfItNeedsOne) {
  const auto edited = [](const std::string& call, Order success, Order failure) {
    return Marked("using namespace std; " + call, {{exchange_success, success}, {exchange_failure, failure}})
        .edited()
        .substr(21);
  };
  EXPECT_EQ(edited("x.$compare_exchange_weak(a, b);", acq_rel, acquire),
            "x.compare_exchange_weak(a, b, memory_order_acq_rel);");
  EXPECT_EQ(edited("x.$compare_exchange_weak(a, b, memory_order_seq_cst);", seq_cst, relaxed),
            "x.compare_exchange_weak(a, b, memory_order_seq_cst, memory_order_relaxed);");
  EXPECT_EQ(edited("x.$compare_exchange_weak(a, b, memory_order_seq_cst,\n memory_order_seq_cst);", release, acquire),
            "x.compare_exchange_weak(a, b, memory_order_release,\n memory_order_acquire);");
  EXPECT_EQ(edited("$atomic_compare_exchange_weak(&x, &a, b);", relaxed, relaxed),
            "atomic_compare_exchange_weak_explicit(&x, &a, b, memory_order_relaxed, memory_order_relaxed);");
}

TEST(Edits, RewriteOperatorsInCpp) {
  expect_rewrite("x $= f(1, 2) + 3;", {store}, "x.store(f(1, 2) + 3, RLX);");
  expect_rewrite("if (c) *p $= 1;", {store}, "if (c) p->store(1, RLX);");
  expect_rewrite("x $=\n  1;", {store}, "x.store(\n  1, RLX);");
  expect_rewrite("if ($s->a[i].b) {}", {load}, "if (s->a[i].b.load(RLX)) {}");
  expect_rewrite("while (!$*p) {}", {load}, "while (!p->load(RLX)) {}");
  expect_rewrite("y = $x++ * 2;", {update}, "y = x.fetch_add(1, RLX) * 2;");
  expect_rewrite("for (;; $--a[1]) {}", {update}, "for (;; a[1].fetch_sub(1, RLX)) {}");
  expect_rewrite("if ($--x == 0) {}", {update}, "if ((x.fetch_sub(1, RLX) - 1) == 0) {}");
  expect_rewrite("y = c ? 0 : $++x;", {update}, "y = c ? 0 : (x.fetch_add(1, RLX) + 1);");
  expect_rewrite("y = (long)$++x;", {update}, "y = (long)(x.fetch_add(1, RLX) + 1);");
  expect_rewrite("for (; $--x;) {}", {update}, "for (; (x.fetch_sub(1, RLX) - 1);) {}");
  expect_rewrite("$++*p;", {update}, "p->fetch_add(1, RLX);");
  expect_rewrite("x $|= 4;", {update}, "x.fetch_or(4, RLX);");
  expect_rewrite("return x $+= 2;", {update}, "return (x.fetch_add(2, RLX) + 2);");
  expect_rewrite("for (; $--x; i++, j++) {}", {update}, "for (; (x.fetch_sub(1, RLX) - 1); i++, j++) {}");
  expect_rewrite("y = ({ $++x; });", {update}, "y = ({ (x.fetch_add(1, RLX) + 1); });");
  expect_rewrite("y = c ? [] { f(); }() : $++x;", {update}, "y = c ? [] { f(); }() : (x.fetch_add(1, RLX) + 1);");
  expect_rewrite("$assert(sizeof(x) > x);", {load}, "assert(sizeof(x) > x.load(RLX));");
  expect_rewrite("y = *$++row;", {update}, "y = *(row.fetch_add(1, RLX) + 1);");
  expect_rewrite("f(boost::memory_order_acquire); x $= 1;", {store},
                 "f(boost::memory_order_acquire); x.store(1, RLX);");
  expect_rewrite("x $= 1 + $a[$x];", {store, load, load}, "x.store(1 + a[x.load(RLX)].load(RLX), RLX);");
  expect_rewrite("x $= $a[0]++;", {store, update}, "x.store(a[0].fetch_add(1, RLX), RLX);");
  expect_rewrite("$assert(x == 2 && a[0].load());", {load}, "assert(x.load(RLX) == 2 && a[0].load(RLX));");
  expect_rewrite("y = $row[1];", {load}, "y = row.load(RLX)[1];");
}

TEST(Edits, RewriteOperatorsInC) {
  expect_rewrite("s.x $= $x;", {store, load}, "atomic_store_explicit(&s.x, atomic_load_explicit(&x, RLX), RLX);", true);
  expect_rewrite("y = s->$p->z;", {load}, "y = atomic_load_explicit(&s->p, RLX)->z;", true);
  expect_rewrite("y = $s.a[0];", {load}, "y = atomic_load_explicit(&s.a[0], RLX);", true);
  expect_rewrite("*q $= 1;", {store}, "atomic_store_explicit(q, 1, RLX);", true);
  expect_rewrite("a[1]$++;", {update}, "atomic_fetch_add_explicit(&a[1], 1, RLX);", true);
  expect_rewrite("p$++;", {update}, "manual", true);
}

TEST(Edits, LeaveWhatACallWouldChange) {
  expect_rewrite("y = x $= 1;", {store}, "manual");
  expect_rewrite("y = x $+= next();", {update}, "manual");
  expect_rewrite("if ($++tiny == 0) {}", {update}, "manual");
  expect_rewrite("if ((x $-= unsigned_count) < 0) {}", {update}, "manual");
  expect_rewrite("if ((x $-= 1u) < 0) {}", {update}, "manual");
  for (const std::string declaration :
       {"std::atomic<Byte> z;", "Tiny z;", "atomic<unsigned short> z;", "atomic<int> z; struct { atomic_uchar z; };"}) {
    expect_rewrite(declaration + " if ($++z == 0) {}", {update}, "manual");
  }
  expect_rewrite("_Atomic(link) z; z$++;", {update}, "manual", true);
}

TEST(Edits, DeleteANeedlessFenceOnlyWhereNothingTakesItsPlace) {
  const auto edited = [](std::string text) {
    text.replace(text.find('F'), 1, "$std::atomic_thread_fence(std::memory_order_seq_cst)");
    return Marked(text, {{fence, relaxed}}).edited();
  };
  EXPECT_EQ(edited("{ a(); F; b(); }"), "{ a(); b(); }");
  EXPECT_EQ(edited("{\n  F;  // Why.\n}"), "{\n  // Why.\n}");
  for (const std::string kept : {"{ if (c) F; b(); }", "{ if (c) a(); else F; b(); }", "{ case 1: F; }", "{ F, a(); }",
                                 "{ for (; a(); F) {} }", "{ return F; }", "{ a(); ONCE F; }", "y = ({ 1; F; });",
                                 "{ if (c)\n#if A\na();\n#else\nF;\n#endif\nb(); }", "{ a(); \\\n F;\n}"}) {
    EXPECT_NE(edited(kept).find("std::atomic_thread_fence(std::memory_order_relaxed)"), std::string::npos) << kept;
  }
  const std::string gap(8, '\n');
  EXPECT_EQ(
      Marked("{\r\n  $__atomic_thread_fence(\r\n    __ATOMIC_SEQ_CST);\r\n}" + gap + "x.$load(__ATOMIC_SEQ_CST);\n",
             {{fence, relaxed}, {load, relaxed}})
          .audit()
          .patch,
      "--- a/a.cpp\n+++ b/a.cpp\n@@ -1,6 +1,4 @@\n {\r\n-  __atomic_thread_fence(\r\n-    __ATOMIC_SEQ_CST);\r\n }\n "
      "\n \n"
      "@@ -9,4 +7,4 @@\n \n \n \n-x.load(__ATOMIC_SEQ_CST);\n+x.load(__ATOMIC_RELAXED);\n");
}

TEST(Patch, KeepsLineEndsAndQuotesNames) {
  EXPECT_EQ(Marked("1\r\n2\r\n3\r\n4\r\nx.$load(__ATOMIC_SEQ_CST);", {{load, relaxed}}, "a b.cpp").audit().patch,
            "--- a/a b.cpp\t\n+++ b/a b.cpp\t\n@@ -2,4 +2,4 @@\n 2\r\n 3\r\n 4\r\n"
            "-x.load(__ATOMIC_SEQ_CST);\n\\ No newline at end of file\n"
            "+x.load(__ATOMIC_RELAXED);\n\\ No newline at end of file\n");
  const std::string gap(7, '\n');
  EXPECT_EQ(
      unified_diff("\"\n", "a" + gap + "\nb\n", "c" + gap + "\nd\n"),
      "--- \"a/\\\"\\012\"\n+++ \"b/\\\"\\012\"\n@@ -1,4 +1,4 @@\n-a\n+c\n \n \n \n@@ -6,4 +6,4 @@\n \n \n \n-b\n+d\n");
}

TEST(Patch, IsWithheldUnlessThePatchedProgramIsVerifiedWithTheNewOrders) {
  Marked cut_short("x.$load();", {{load, acquire}});
  cut_short.patched_result().verdict = Verdict::incomplete;
  EXPECT_EQ(cut_short.audit().patch, "");
  Marked unchanged("x.$load();", {{load, acquire}});
  unchanged.patched_result().sites[0].site.order = seq_cst;
  EXPECT_EQ(unchanged.audit().patch, "");
  Marked half_manual("x.$load(memory_order_relaxed); x.$store(1, WEAK);",
                     {{load, acquire, relaxed}, {store, release, relaxed}});
  EXPECT_EQ(half_manual.audit().patch, "");
  EXPECT_EQ(half_manual.audit().notes.back(), "no patch: the repair depends on a manual change");
}

TEST(Patch, KeepsTheEditsThatWork) {
  Marked marked("x.$load();\ny.$load();\n", {{load, acquire}, {load, acquire}});
  marked.patched_result().sites[0].site.order = seq_cst;
  const Audit audit = marked.audit();
  EXPECT_NE(audit.sites[0].manual, "");
  EXPECT_TRUE(audit.patch.ends_with(" x.load();\n-y.load();\n+y.load(std::memory_order_acquire);\n")) << audit.patch;
}

TEST(Coverage, FindsOrdersThatWereNeverCompiled) {
  EXPECT_EQ(Marked("std::atomic<int> x; std::vector<int> v;\n"
                   "x.$load(std::memory_order_relaxed);\n"
                   "template <class T> void f(T& y) { y.store(1, std::memory_order_release); }\n"
                   "inline int g() { return x.load(); }\n"
                   "v.clear(); file.load(); // x.load();\n"
                   "constexpr auto order = std::memory_order_acquire;\n"
                   "#define GET x.load()\n",
                   {{load, relaxed, relaxed}})
                .objections(),
            "3 unreached; 4 unreached; ");
}

TEST(Waivers, CoverTheirLineAndMustApply) {
  Marked marked(
      "x.$load();  // ordo-waive: kept for clarity\r\n"
      "x.$load();  // ordo-waive:\n"
      "x.$load();  /* ordo-waive: stale */\n"
      "x.$load();  f(\"// ordo-waive: a string\");\n"
      "x.fetch_add(1);  // ordo-waive: only on Windows\n"
      "// Write `ordo-waive: REASON` to waive.\n",
      {{load, acquire}, {load, acquire}, {load, seq_cst}, {load, acquire}});
  EXPECT_EQ(marked.objections(), "2 too-strong; 2 bad-waiver; 3 bad-waiver; 4 too-strong; ");
  const Audit audit = marked.audit();
  EXPECT_EQ(audit.sites[0].waiver, "kept for clarity");
  EXPECT_TRUE(audit.sites[0].edits.empty());
  EXPECT_EQ(audit.unreached.at(0).waiver, "only on Windows");
}

}  // namespace
}  // namespace ordo::audit
