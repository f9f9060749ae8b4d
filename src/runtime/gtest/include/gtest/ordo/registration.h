// The macros that define tests, made to leave a constant `Entry` and no static constructor. Names are GoogleTest's.
#pragma once

#include <string>
#include <type_traits>

#include "gtest/ordo/runner.h"

namespace testing {
namespace ordo {

template <class Class, class Fixture>
void visit_test(const Entry& entry, Visit& visit) {
  if (visit.lists()) return visit.name(std::string(entry.suite) + "." + entry.name);
  run_test<Fixture>(internal::TestFactoryImpl<Class>());
}

// Value-parameterized tests. An instantiation may be in any file, so those have a section too.

template <class Parameter>
struct Parameters {
  internal::ParamGenerator<Parameter> (*generate)();
  std::string (*name)(const TestParamInfo<Parameter>&);
  void (*with_value)(int index, void (*use)(const Parameter&));
};

template <class Parameter>
void with_value(const internal::ParamGenerator<Parameter>& values, int index, void (*use)(const Parameter&)) {
  auto value = values.begin();
  for (; index > 0; --index) ++value;
  use(*value);
}

template <class Parameter, class Tuple, std::size_t... Indices>
void with_element(const Tuple& tuple, int index, void (*use)(const Parameter&), internal::IndexSequence<Indices...>) {
  const bool used[] = {false,
                       (Indices == index && (use(static_cast<Parameter>(tuple.template Get<Indices>())), true))...};
}

// A generator costs as much as a small test. `Values(...)` needs none: its one member is the tuple of its values.
template <class Parameter, class... Types>
void with_value(const internal::ValueArray<Types...>& values, int index, void (*use)(const Parameter&)) {
  using Tuple = internal::FlatTuple<Types...>;
  static_assert(sizeof values == sizeof(Tuple), "ValueArray has changed");
  with_element(reinterpret_cast<const Tuple&>(values), index, use, internal::MakeIndexSequence<sizeof...(Types)>());
}

struct Instantiation {
  internal::TypeId fixture;
  const char* prefix;
  const void* parameters;  // Null if the suite is merely allowed to have none.
};

extern "C" const Instantiation __start_ordo_instantiations[] __attribute__((weak, visibility("hidden")));
extern "C" const Instantiation __stop_ordo_instantiations[] __attribute__((weak, visibility("hidden")));

// Variant 0 stands for a test without values. The others are the instantiation's number from 1, then the value's.
constexpr int values_per_instantiation = 1 << 18;

template <class Fixture>
const Parameters<typename Fixture::ParamType>& parameters_of(const Instantiation& instantiation) {
  return *static_cast<const Parameters<typename Fixture::ParamType>*>(instantiation.parameters);
}

template <class Fixture>
void list_values(const Entry& entry, Visit& visit) {
  const std::string test = std::string(entry.suite) + "." + entry.name;
  bool accounted_for = false;
  for (int number = 1; number <= __stop_ordo_instantiations - __start_ordo_instantiations; ++number) {
    const Instantiation& each = __start_ordo_instantiations[number - 1];
    accounted_for |= each.parameters == nullptr && std::string(each.prefix) == entry.suite;
    if (each.fixture != internal::GetTypeId<Fixture>()) continue;
    visit.continue_at(number * values_per_instantiation);
    std::size_t index = 0;
    for (const auto& value : parameters_of<Fixture>(each).generate()) {
      accounted_for = true;
      visit.name(std::string(each.prefix) + (*each.prefix ? "/" : "") + test + (*entry.name ? "/" : "") +
                 parameters_of<Fixture>(each).name({value, index++}));
    }
  }
  visit.continue_at(0);
  if (!accounted_for) visit.name(test);
}

template <class Class, class Fixture>
void visit_parameterized(const Entry& entry, Visit& visit) {
  if (visit.lists()) return list_values<Fixture>(entry, visit);
  if (visit.variant() == 0) __ordo_gtest_failed("this TEST_P is never instantiated with any value");
  const Instantiation& instantiation = __start_ordo_instantiations[visit.variant() / values_per_instantiation - 1];
  parameters_of<Fixture>(instantiation)
      .with_value(visit.variant() % values_per_instantiation, [](const typename Fixture::ParamType& value) {
        run_test<Fixture>(internal::ParameterizedTestFactory<Class>(value));
      });
}

// Typed tests.

template <class Selector, class Namer>
void visit_types(internal::None, int, const char*, const char*, Visit&) {}

template <class Selector, class Namer, class Types>
void visit_types(Types, int index, const char* suite, const char* names, Visit& visit) {
  using Class = typename Selector::template Bind<typename Types::Head>::type;
  if (visit.lists()) {
    visit.name(std::string(suite) + "/" + Namer::template GetName<typename Types::Head>(index) + "." +
               internal::StripTrailingSpaces(internal::GetPrefixUntilComma(names)));
  } else if (visit.runs_next()) {
    return run_test<Class>(internal::TestFactoryImpl<Class>());
  }
  visit_types<Selector, Namer>(typename Types::Tail(), index + 1, suite, names, visit);
}

template <class Types, class Namer>
void visit_patterns(internal::None, const char*, const char*, Visit&) {}

template <class Types, class Namer, class Tests>
void visit_patterns(Tests, const char* suite, const char* names, Visit& visit) {
  visit_types<typename Tests::Head, Namer>(Types(), 0, suite, names, visit);
  if (visit.done()) return;
  visit_patterns<Types, Namer>(typename Tests::Tail(), suite, visit.lists() ? internal::SkipComma(names) : names,
                               visit);
}

template <class Tests, class Types, class Namer>
void visit_typed(const Entry& entry, Visit& visit) {
  visit_patterns<Types, Namer>(Tests(), entry.suite, entry.name, visit);
}

}  // namespace ordo
}  // namespace testing

#define ORDO_IN_SECTION_(name, Type) __attribute__((used, section(name), aligned(8))) static const ::testing::ordo::Type
#define ORDO_ENTRY_(variable) ORDO_IN_SECTION_("ordo_tests", Entry) ordo_entry_##variable

#define ORDO_TEST_(suite, name, Class, Fixture, visitor)                                    \
  class Class : public Fixture {                                                            \
    void TestBody() override;                                                               \
  };                                                                                        \
  ORDO_ENTRY_(suite##_##name) = {#suite, #name, &::testing::ordo::visitor<Class, Fixture>}; \
  void Class::TestBody()

#undef GTEST_TEST_
#define GTEST_TEST_(suite, name, Fixture, id) \
  ORDO_TEST_(suite, name, GTEST_TEST_CLASS_NAME_(suite, name), Fixture, visit_test)

#undef TEST_P
#define TEST_P(suite, name) ORDO_TEST_(suite, name, GTEST_TEST_CLASS_NAME_(suite, name), suite, visit_parameterized)

#undef INSTANTIATE_TEST_SUITE_P
#define INSTANTIATE_TEST_SUITE_P(prefix, suite, ...)                                                                 \
  static ::testing::internal::ParamGenerator<suite::ParamType> ordo_values_##prefix##_##suite() {                    \
    return GTEST_EXPAND_(GTEST_GET_FIRST_(__VA_ARGS__, unused));                                                     \
  }                                                                                                                  \
  static ::std::string ordo_name_##prefix##_##suite(const ::testing::TestParamInfo<suite::ParamType>& info) {        \
    return (GTEST_EXPAND_(                                                                                           \
        GTEST_GET_SECOND_(__VA_ARGS__, ::testing::internal::DefaultParamName<suite::ParamType>, unused)))(info);     \
  }                                                                                                                  \
  static void ordo_with_##prefix##_##suite(int index, void (*use)(const suite::ParamType&)) {                        \
    ::testing::ordo::with_value<suite::ParamType>(GTEST_EXPAND_(GTEST_GET_FIRST_(__VA_ARGS__, unused)), index, use); \
  }                                                                                                                  \
  static const ::testing::ordo::Parameters<suite::ParamType> ordo_parameters_##prefix##_##suite = {                  \
      &ordo_values_##prefix##_##suite, &ordo_name_##prefix##_##suite, &ordo_with_##prefix##_##suite};                \
  ORDO_IN_SECTION_("ordo_instantiations", Instantiation)                                                             \
  ordo_instantiation_##prefix##_##suite = {&::testing::internal::TypeIdHelper<suite>::dummy_,                        \
                                           GTEST_STRINGIFY_(prefix), &ordo_parameters_##prefix##_##suite}

#undef GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST
#define GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite) \
  ORDO_IN_SECTION_("ordo_instantiations", Instantiation) ordo_allowed_##suite = {nullptr, #suite, nullptr}

#define ORDO_TYPED_CLASS_(Class, Fixture)          \
  template <typename gtest_TypeParam_>             \
  class Class : public Fixture<gtest_TypeParam_> { \
    typedef Fixture<gtest_TypeParam_> TestFixture; \
    typedef gtest_TypeParam_ TypeParam;            \
    void TestBody() override;                      \
  }

#undef TYPED_TEST
#define TYPED_TEST(suite, name)                                                                          \
  ORDO_TYPED_CLASS_(GTEST_TEST_CLASS_NAME_(suite, name), suite);                                         \
  ORDO_ENTRY_(suite##_##name) = {                                                                        \
      GTEST_STRINGIFY_(suite), GTEST_STRINGIFY_(name),                                                   \
      &::testing::ordo::visit_typed<::testing::internal::Templates<GTEST_TEST_CLASS_NAME_(suite, name)>, \
                                    GTEST_TYPE_PARAMS_(suite), GTEST_NAME_GENERATOR_(suite)>};           \
  template <typename gtest_TypeParam_>                                                                   \
  void GTEST_TEST_CLASS_NAME_(suite, name)<gtest_TypeParam_>::TestBody()

#undef TYPED_TEST_SUITE_P
#define TYPED_TEST_SUITE_P(suite) static_assert(true, "")

#undef TYPED_TEST_P
#define TYPED_TEST_P(suite, name)           \
  namespace GTEST_SUITE_NAMESPACE_(suite) { \
  ORDO_TYPED_CLASS_(name, suite);           \
  }                                         \
  template <typename gtest_TypeParam_>      \
  void GTEST_SUITE_NAMESPACE_(suite)::name<gtest_TypeParam_>::TestBody()

#undef REGISTER_TYPED_TEST_SUITE_P
#define REGISTER_TYPED_TEST_SUITE_P(suite, ...)                        \
  namespace GTEST_SUITE_NAMESPACE_(suite) {                            \
  typedef ::testing::internal::Templates<__VA_ARGS__> gtest_AllTests_; \
  }                                                                    \
  static const char GTEST_REGISTERED_TEST_NAMES_(suite)[] __attribute__((unused)) = #__VA_ARGS__

#undef INSTANTIATE_TYPED_TEST_SUITE_P
#define INSTANTIATE_TYPED_TEST_SUITE_P(prefix, suite, Types, ...)                                \
  ORDO_ENTRY_(typed_##prefix##_##suite) = {                                                      \
      GTEST_STRINGIFY_(prefix) "/" GTEST_STRINGIFY_(suite), GTEST_REGISTERED_TEST_NAMES_(suite), \
      &::testing::ordo::visit_typed<GTEST_SUITE_NAMESPACE_(suite)::gtest_AllTests_,              \
                                    ::testing::internal::GenerateTypeList<Types>::type,          \
                                    ::testing::internal::NameGeneratorSelector<__VA_ARGS__>::type>}
