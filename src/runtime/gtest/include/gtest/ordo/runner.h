// Lists a model's tests, or runs the chosen one with its fixture, its suite's set-up and the global environments.
#pragma once

#include <string>

#include "gtest/ordo/hooks.h"
#include "gtest/ordo/library.h"

namespace testing {
namespace ordo {

// An entry stands for a numbered series of tests. Its function is called either to name them all or to run one.
class Visit {
 public:
  Visit(__ordo_test_choice choice, bool lists) : choice_(choice), lists_(lists) {}

  bool lists() const { return lists_; }
  bool done() const { return !lists_ && choice_.variant < 0; }
  int variant() const { return choice_.variant; }
  void continue_at(int variant) { choice_.variant = variant; }
  void name(const std::string& text) {
    __ordo_gtest_found(text.c_str(), choice_);
    ++choice_.variant;
  }
  // Passes over the next test, unless it is the one to run.
  bool runs_next() { return choice_.variant-- == 0; }

 private:
  __ordo_test_choice choice_;
  bool lists_;
};

struct Entry {
  const char* suite;
  const char* name;  // For a type-parameterized suite, all the names.
  void (*visit)(const Entry&, Visit&);
};

extern "C" const Entry __start_ordo_tests[] __attribute__((weak, visibility("hidden")));
extern "C" const Entry __stop_ordo_tests[] __attribute__((weak, visibility("hidden")));

// `Test::Run` is private, and an explicit instantiation may name it.
void run_body(Test& test);
template <void (Test::*Run)()>
struct Runs {
  friend void run_body(Test& test) { (test.*Run)(); }
};
template struct Runs<&Test::Run>;

inline void run_test(internal::TestFactoryBase& factory, void (*set_up_suite)(), void (*tear_down_suite)()) {
  if (set_up_suite != nullptr) set_up_suite();
  if (!Test::IsSkipped()) run_body(*std::unique_ptr<Test>(factory.CreateTest()));
  if (tear_down_suite != nullptr) tear_down_suite();
}

template <class Fixture>
void run_test(internal::TestFactoryBase&& factory) {
  using Suite = internal::SuiteApiResolver<Fixture>;
  run_test(factory, Suite::GetSetUpCaseOrSuite("", 0), Suite::GetTearDownCaseOrSuite("", 0));
}

// What a program adds while it runs: an environment, a listener, or a test from `RegisterTest`.
struct Addition {
  Addition* previous;
  Environment* environment;
  TestEventListener* listener;
  internal::TestFactoryBase* factory;
  std::string name;
  void (*set_up_suite)();
  void (*tear_down_suite)();
};
__attribute__((weak)) Addition* last_addition;

inline Addition& add() { return *(last_addition = new Addition{last_addition, {}, {}, {}, {}, {}, {}}); }

inline void visit_additions(const Addition* addition, Visit& visit) {
  if (addition == nullptr) return;
  visit_additions(addition->previous, visit);
  if (addition->factory == nullptr) return;
  if (visit.lists()) return visit.name(addition->name);
  if (visit.runs_next()) run_test(*addition->factory, addition->set_up_suite, addition->tear_down_suite);
}

// The added tests count as one more entry.
inline void visit_entry(int entry, Visit visit) {
  if (__start_ordo_tests + entry == __stop_ordo_tests) return visit_additions(last_addition, visit);
  __start_ordo_tests[entry].visit(__start_ordo_tests[entry], visit);
}

inline void set_up_environments(const Addition* addition) {
  if (addition == nullptr) return;
  set_up_environments(addition->previous);
  if (addition->environment != nullptr) addition->environment->SetUp();
}

inline int run_all_tests() {
  const __ordo_test_choice choice = __ordo_gtest_choice();
  if (choice.entry < 0) {
    for (int entry = 0; entry <= __stop_ordo_tests - __start_ordo_tests; ++entry)
      visit_entry(entry, {{entry, 0}, true});
    __ordo_gtest_listed();
  }
  set_up_environments(last_addition);
  if (!Test::IsSkipped()) visit_entry(choice.entry, {choice, false});
  for (const Addition* addition = last_addition; addition != nullptr; addition = addition->previous) {
    if (addition->environment != nullptr) addition->environment->TearDown();
  }
  return 0;
}

// The linker makes this `main` where there is no other.
extern "C" __attribute__((weak)) int __ordo_gtest_main() { return run_all_tests(); }

// For classes whose functions here touch no member, or only null ones.
template <class Class>
Class& without_state() {
  alignas(Class) static char storage[sizeof(Class)];
  return *reinterpret_cast<Class*>(storage);
}

}  // namespace ordo

inline void Test::Run() {
  if (IsSkipped()) return;
  SetUp();
  if (!IsSkipped()) TestBody();
  TearDown();
}

inline UnitTest* UnitTest::GetInstance() { return &ordo::without_state<UnitTest>(); }
inline int UnitTest::Run() { return ordo::run_all_tests(); }
inline int UnitTest::random_seed() const { return 0; }
inline Environment* UnitTest::AddEnvironment(Environment* environment) { return ordo::add().environment = environment; }

// Listeners are kept and never called.
inline TestEventListeners& UnitTest::listeners() { return ordo::without_state<TestEventListeners>(); }
inline void TestEventListeners::Append(TestEventListener* listener) { ordo::add().listener = listener; }
inline TestEventListener* TestEventListeners::Release(TestEventListener*) { return nullptr; }

inline TestInfo* internal::MakeAndRegisterTestInfo(const char* suite, const char* name, const char*, const char*,
                                                   CodeLocation, TypeId, SetUpTestSuiteFunc set_up,
                                                   TearDownTestSuiteFunc tear_down, TestFactoryBase* factory) {
  ordo::Addition& test = ordo::add();
  test.factory = factory;
  test.name.append(suite).append(".").append(name);
  test.set_up_suite = set_up;
  test.tear_down_suite = tear_down;
  return nullptr;
}

inline TestResult::TestResult() : death_test_count_(0), start_timestamp_(0), elapsed_time_(0) {}
inline TestResult::~TestResult() = default;
inline bool TestResult::Failed() const { return false; }
inline bool TestResult::Skipped() const { return Test::IsSkipped(); }

inline TestInfo::TestInfo(const std::string& suite, const std::string& name, const char*, const char*,
                          internal::CodeLocation location, internal::TypeId, internal::TestFactoryBase*)
    : test_suite_name_(suite),
      name_(name),
      location_(location),
      fixture_class_id_(),
      should_run_(true),
      is_disabled_(false),
      matches_filter_(true),
      is_in_another_shard_(false),
      factory_() {}
inline TestInfo::~TestInfo() = default;

// A friend of `TestInfo`.
class internal::UnitTestImpl {
 public:
  static const TestInfo* describe(const std::string& test) {
    const std::size_t dot = test.find('.');
    // One for each thread, so that asking for it synchronises nothing.
    static thread_local const TestInfo info(test.substr(0, dot), test.substr(dot + 1), nullptr, nullptr, {"", 0},
                                            nullptr, nullptr);
    return &info;
  }
};
inline const TestInfo* UnitTest::current_test_info() const {
  return internal::UnitTestImpl::describe(__ordo_gtest_name());
}

}  // namespace testing
