// The search over orders, on fake models: no compiler and no engine.
#include "audit/advice.h"

#include <gtest/gtest.h>

#include <random>

#include "audit/ceilings.h"
#include "audit/evidence_token.h"
#include "audit/fake_checker.h"

namespace ordo::audit {
namespace {

using enum Order;
using enum SiteOperation;
using Kind = FakeFault::Kind;

Site site_at(int line, SiteOperation operation, Order order = seq_cst) { return {{"/a.h", line, 1}, operation, order}; }

Audit advised(FakeChecker& checker, const SearchOptions& options = {}, bool try_consume = false) {
  Audit audit;
  audit.models = checker.as_written(options);
  advise(audit, checker, options, [](const std::string& file) { return file == "/a.h"; }, try_consume);
  return audit;
}

std::string needs_of(const Audit& audit) {
  std::string text;
  for (const Finding& finding : audit.sites) text += std::string(finding.needs ? name(*finding.needs) : "?") + " ";
  return text;
}

const Site publish = site_at(1, store);
const Site observe = site_at(2, load);
const Site tally = site_at(3, update);
const FakeModel message_passing{{publish, observe, tally}, {{{{publish, relaxed}}}, {{{observe, consume}}}}};

TEST(Advice, WeakensWithEvidenceAndOneMoreProof) {
  FakeChecker checker({message_passing});
  const Audit audit = advised(checker);
  EXPECT_EQ(needs_of(audit), "release acquire relaxed ");
  EXPECT_EQ(checker.proofs[0], 2);
  EXPECT_EQ(audit.sites[0].savings.x86_64, "xchg -> mov");
  EXPECT_EQ(audit.sites[1].savings.aarch64, "ldar -> ldapr");
  const TokenWithOrders token = split_token(audit.sites[0].evidence.at(0).failure->token).value();
  EXPECT_EQ(token.token, "0");
  EXPECT_EQ(token.orders, (Orders{{publish, relaxed}}));
}

TEST(Advice, DoesNotSearchAModelWhoseOrdersStay) {
  const Site flag = site_at(4, store, release);
  FakeChecker checker({message_passing, {{flag}, {{{{flag, relaxed}}}}}});
  EXPECT_EQ(needs_of(advised(checker)), "release acquire relaxed release ");
  EXPECT_EQ(checker.proofs[1], 1);
}

TEST(Advice, LeavesOtherFilesAsWritten) {
  const Site foreign{{"/b.h", 1, 1}, store, seq_cst};
  FakeChecker checker({{{publish, foreign}, {{{{publish, relaxed}, {foreign, release}}}}}});
  EXPECT_EQ(needs_of(advised(checker)), "relaxed ");
}

TEST(Advice, OpensNoLoadBufferingPairButAllowsThoseAsWritten) {
  FakeChecker checker(
      {{{publish, observe}, {{{{publish, relaxed}}, Kind::load_buffering}, {{}, Kind::load_buffering}}}});
  const Audit audit = advised(checker);
  EXPECT_EQ(needs_of(audit), "release relaxed ");
  EXPECT_TRUE(audit.sites[0].evidence.at(0).pair);
}

TEST(Advice, WhatIsCutShortIsNeverAdvised) {
  FakeChecker checker(
      {{{publish, observe, tally}, {{{{publish, release}}, Kind::endless}, {{{observe, relaxed}}, Kind::endless}}}});
  const Audit audit = advised(checker);
  EXPECT_EQ(needs_of(audit), "? acquire relaxed ");
  EXPECT_EQ(audit.sites[0].status, Status::unproven);
  EXPECT_FALSE(audit.sites[1].minimal);
  EXPECT_TRUE(audit.sites[2].minimal);
}

TEST(Advice, AnIncompleteModelOrAnInterruptLeavesAllUnproven) {
  FakeChecker endless({message_passing, {{}, {{{}, Kind::endless}}}});
  EXPECT_EQ(needs_of(advised(endless)), "? ? ? ");
  FakeChecker stopped({message_passing});
  stopped.is_interrupted = true;
  EXPECT_EQ(needs_of(advised(stopped)), "? ? ? ");
}

TEST(Advice, ATestThatSkipsItselfLeavesAllUnprovenAndIsNamed) {
  FakeChecker checker({message_passing, {}});
  Audit audit;
  audit.models = checker.as_written();
  audit.models[1] = {"skipper", {}};
  audit.models[1].result.verdict = Verdict::passed;
  EXPECT_FALSE(advise(audit, checker, {}, [](const std::string&) { return true; }, true));
  EXPECT_EQ(needs_of(audit), "? ? ? ");
  EXPECT_EQ(audit.searches, 0U);
  EXPECT_NE(audit.notes.at(0).find("skipper"), std::string::npos);
}

TEST(Advice, AFaultUnderSeqCstIsInTheLogic) {
  FakeChecker checker({{{site_at(1, store, relaxed)}, {{}}}});
  const Audit audit = advised(checker);
  EXPECT_EQ(needs_of(audit), "? ");
  EXPECT_EQ(split_token(audit.logic_fault.value().failure->token)->orders.begin()->second, seq_cst);
}

TEST(Advice, NotesConsumeButNeverAdvisesIt) {
  const Site pointer = site_at(4, load);
  FakeChecker checker({message_passing, {{pointer}, {{{{pointer, relaxed}}}}}});
  const Audit audit = advised(checker, {}, true);
  EXPECT_EQ(needs_of(audit), "release acquire relaxed acquire ");
  EXPECT_FALSE(audit.sites[1].consume_would_do);
  EXPECT_TRUE(audit.sites[3].consume_would_do);
}

TEST(Advice, ASiteGetsAdviceOnlyIfTheAdviceReachesIt) {
  const FakeModel strays{{observe}, {}, {{tally, {{{observe, relaxed}}}}}};
  FakeChecker alone({strays});
  EXPECT_EQ(needs_of(advised(alone)), "relaxed relaxed ");
  FakeChecker held_back({strays, {{observe}, {{{{observe, relaxed}}}}}});
  EXPECT_EQ(needs_of(advised(held_back)), "acquire ");
}

TEST(Advice, RelacyNeverAdvisesAWeakerOrder) {
  const Site flag = site_at(4, store, release);
  FakeChecker checker({message_passing, {{flag}, {{{{flag, relaxed}}}}}});
  SearchOptions options;
  options.engine = EngineKind::relacy;
  const Audit audit = advised(checker, options);
  EXPECT_EQ(needs_of(audit), "? ? ? release ");
  EXPECT_EQ(audit.sites[0].evidence.at(0).weaker, relaxed);
  EXPECT_TRUE(audit.sites[2].evidence.empty());
}

TEST(Advice, ManySitesTakeOneSearchForEachFault) {
  FakeModel model;
  for (int line = 0; line < 120; line += 2) {
    model.sites.insert(model.sites.end(), {site_at(line, update), site_at(line + 1, fence)});
    model.faults.push_back({{{site_at(line, update), acquire}, {site_at(line + 1, fence), acquire}}});
  }
  FakeChecker checker({model});
  const Audit audit = advised(checker);
  EXPECT_EQ(audit.searches, model.faults.size() + 1);
  for (const Finding& finding : audit.sites)
    EXPECT_EQ(finding.needs, finding.site.operation == update ? release : relaxed);
}

TEST(Advice, OneExecutionThatShowsManyFaultsTakesAFewReplaysForEach) {
  std::vector<Site> sites;
  for (int line = 0; line < 512; ++line) sites.push_back(site_at(line, store));
  const std::vector choices(sites.size(), orders_between(store, relaxed, seq_cst));
  int replays = 0;
  const auto refutes = [&](const Orders& orders) {
    ++replays;
    return std::ranges::any_of(orders, [](const auto& entry) { return entry.second == relaxed; });
  };
  const std::vector<Assignment> ceilings =
      CeilingFinder(sites, choices).above(Assignment(sites.size(), relaxed), refutes);
  ASSERT_EQ(ceilings.size(), sites.size());
  Assignment expected(sites.size(), seq_cst);
  expected[7] = relaxed;
  EXPECT_EQ(ceilings[7], expected);
  EXPECT_LE(replays, 4 * 512);
}

// Rules out each pair of stores being relaxed together, and counts those that the answer makes release.
int releases_to_cover(int stores, const std::vector<std::pair<int, int>>& pairs) {
  HittingSet problem;
  for (int site = 0; site < stores; ++site) problem.add_site(store, {relaxed, release});
  for (const auto& [a, b] : pairs) {
    Assignment ceiling(stores, release);
    ceiling[a] = ceiling[b] = relaxed;
    problem.rule_out(ceiling);
  }
  const Assignment answer = problem.cheapest().value();
  for (const auto& [a, b] : pairs) EXPECT_TRUE(answer[a] == release || answer[b] == release);
  return static_cast<int>(std::ranges::count(answer, release));
}

TEST(HittingSet, SolvesALongChainExactlyAndATangleAtAll) {
  std::mt19937 random(1);
  std::vector<std::pair<int, int>> chain;
  for (int site = 0; site < 400; ++site) chain.emplace_back(site, site + 1);
  std::ranges::shuffle(chain, random);
  EXPECT_EQ(releases_to_cover(401, chain), 200);
  std::vector<std::pair<int, int>> tangle;
  for (int pair = 0; pair < 900; ++pair) tangle.emplace_back(random() % 300, random() % 300);
  EXPECT_LT(releases_to_cover(300, tangle), 240);
}

// The least cost of the orders without a fault, by trying them all; -1 if there are none.
int least_cost(const FakeModel& model, bool repair, Orders& orders, std::size_t next = 0) {
  if (next == model.sites.size()) {
    return std::ranges::any_of(model.faults, [&](const FakeFault& fault) { return fault.shows(orders); }) ? -1 : 0;
  }
  const Site& site = model.sites[next];
  int least = -1;
  for (const Order order :
       orders_between(site.operation, repair ? site.order : relaxed, repair ? seq_cst : site.order)) {
    orders[site] = order;
    const int rest = least_cost(model, repair, orders, next + 1);
    if (rest >= 0 && (least < 0 || rest + cost(site.operation, order) < least))
      least = rest + cost(site.operation, order);
  }
  return least;
}

FakeModel random_model(std::mt19937& random) {
  const auto any_order = [&](SiteOperation operation) {
    const std::vector<Order> orders = orders_between(operation, relaxed, seq_cst);
    return orders[random() % orders.size()];
  };
  FakeModel model;
  for (int line = 0; line < 5; ++line) {
    const auto operation = static_cast<SiteOperation>(random() % 6);
    model.sites.push_back(site_at(line, operation, random() % 2 ? seq_cst : any_order(operation)));
  }
  model.faults.resize(1 + random() % 8);
  for (FakeFault& fault : model.faults) {
    for (int count = 0; count < 3; ++count) {
      const Site& site = model.sites[random() % model.sites.size()];
      fault.ceiling[site] = any_order(site.operation);
    }
  }
  return model;
}

TEST(Advice, MatchesBruteForceOnRandomFaults) {
  std::mt19937 random(1);
  std::map<std::string, int> seen;
  for (int round = 0; round < 600; ++round) {
    SCOPED_TRACE(round);
    const FakeModel model = random_model(random);
    FakeChecker checker({model});
    checker.replays_crash = round % 4 == 0;
    const Audit audit = advised(checker);
    const bool repair = audit.verdict == Verdict::failed;
    Orders orders;
    const int least = least_cost(model, repair, orders);
    ++seen[least < 0 ? "logic" : (repair ? "repair" : "weaken")];
    ASSERT_EQ(audit.logic_fault.has_value(), least < 0);
    if (least < 0) continue;

    int total = 0;
    for (const Finding& finding : audit.sites)
      total += cost(finding.site.operation, orders[finding.site] = finding.needs.value());
    for (const FakeFault& fault : model.faults) ASSERT_FALSE(fault.shows(orders));
    if (!checker.replays_crash) ASSERT_EQ(total, least);
    for (const Finding& finding : audit.sites) {
      const Site& site = finding.site;
      ASSERT_EQ(finding.evidence.size(),
                steps_below(site.operation, *finding.needs, repair ? site.order : relaxed).size());
      for (const Evidence& evidence : finding.evidence) {
        const TokenWithOrders token = split_token(evidence.failure->token).value();
        ASSERT_EQ(order_of(site, token.orders), evidence.weaker);
        ASSERT_TRUE(model.faults[std::stoi(token.token)].shows(token.orders));
      }
    }
  }
  for (const char* kind : {"logic", "repair", "weaken"}) EXPECT_GT(seen[kind], 50) << kind;
}

TEST(Lattice, StepsDownSkipConsumeAndIllegalOrders) {
  EXPECT_EQ(steps_below(load, seq_cst), std::vector{acquire});
  EXPECT_EQ(steps_below(load, acquire), std::vector{relaxed});
  EXPECT_EQ(steps_below(store, seq_cst), std::vector{release});
  EXPECT_EQ(steps_below(update, acq_rel), (std::vector{acquire, release}));
  EXPECT_EQ(orders_between(update, consume, seq_cst), (std::vector{consume, acquire, acq_rel, seq_cst}));
}

TEST(EvidenceToken, CarriesAnyPathAndRefusesDamage) {
  const Orders orders{{{{"/a b/\xc3\xa9@%:.h", 12, 7}, exchange_failure, seq_cst}, acquire}, {publish, release}};
  const std::string text = join_token({"0.1-1.2", orders});
  EXPECT_EQ(text.find(' '), std::string::npos);
  EXPECT_EQ(split_token(text).value().orders, orders);
  EXPECT_EQ(split_token(text).value().token, "0.1-1.2");
  for (const char* damaged : {"0@", "0@a.h", "0@a.h:1.2.06", "0@a.h:1.2.950", "0@%zz:1.2.050", "0@a.h:1.2.050x"}) {
    EXPECT_FALSE(split_token(damaged)) << damaged;
  }
}

}  // namespace
}  // namespace ordo::audit
