// What a model may call of GoogleTest's compiled library.
#include "runtime/gtest/library.h"

#include <cxxabi.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <cwchar>

#include "runtime/memory.h"

namespace ordo::runtime {
namespace {

void will_compare(const char* text) {
  if (text != nullptr) will_read_text(text);
}
void will_compare(const wchar_t* text) {
  if (text != nullptr) will_read(text, (std::wcslen(text) + 1) * sizeof *text);
}
void will_compare(const std::string& text) {
  will_read(&text, sizeof(std::string));
  will_read(text.data(), text.size());
}
void will_compare(const testing::internal::RE&) {}

// An assertion's function takes the two expressions, then their values.
template <class Text, testing::AssertionResult (*function)(const char*, const char*, Text, Text)>
testing::AssertionResult asserts(const char* first_expression, const char* second_expression, Text first, Text second) {
  will_compare(first);
  will_compare(second);
  return function(first_expression, second_expression, first, second);
}

template <class First, class Second, bool (*function)(First, Second)>
bool compares(First first, Second second) {
  will_compare(first);
  will_compare(second);
  return function(first, second);
}

// Messages name types. The caller frees the answer, so it must be on the model's heap.
char* demangle_for_model(const char* symbol, char* buffer, std::size_t* size, int* status) {
  if (buffer != nullptr) refuse("__cxa_demangle with a buffer");
  char* const name = __cxxabiv1::__cxa_demangle(symbol, nullptr, nullptr, status);
  if (name == nullptr) return nullptr;
  const std::size_t bytes = std::strlen(name) + 1;
  void* const copy = std::memcpy(allocate(bytes), name, bytes);
  std::free(name);
  if (size != nullptr) *size = bytes;
  return static_cast<char*>(copy);
}

}  // namespace

void bind_googletest(Bindings& bindings) {
  using namespace testing;
  using namespace testing::internal;
  using Text = const char*;
  using Wide = const wchar_t*;
  bindings.add("__cxa_demangle", demangle_for_model);
  bindings.add("_ZN7testing8internal14CmpHelperSTREQEPKcS2_S2_S2_", asserts<Text, CmpHelperSTREQ>);
  bindings.add("_ZN7testing8internal14CmpHelperSTRNEEPKcS2_S2_S2_", asserts<Text, CmpHelperSTRNE>);
  bindings.add("_ZN7testing8internal14CmpHelperSTREQEPKcS2_PKwS4_", asserts<Wide, CmpHelperSTREQ>);
  bindings.add("_ZN7testing8internal14CmpHelperSTRNEEPKcS2_PKwS4_", asserts<Wide, CmpHelperSTRNE>);
  bindings.add("_ZN7testing8internal18CmpHelperSTRCASEEQEPKcS2_S2_S2_", asserts<Text, CmpHelperSTRCASEEQ>);
  bindings.add("_ZN7testing8internal18CmpHelperSTRCASENEEPKcS2_S2_S2_", asserts<Text, CmpHelperSTRCASENE>);
  bindings.add("_ZN7testing11IsSubstringEPKcS1_S1_S1_", asserts<Text, IsSubstring>);
  bindings.add("_ZN7testing14IsNotSubstringEPKcS1_S1_S1_", asserts<Text, IsNotSubstring>);
  bindings.add("_ZN7testing11IsSubstringEPKcS1_RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEES9_",
               asserts<const std::string&, IsSubstring>);
  bindings.add("_ZN7testing14IsNotSubstringEPKcS1_RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEES9_",
               asserts<const std::string&, IsNotSubstring>);
  bindings.add("_ZN7testing8internal6String13CStringEqualsEPKcS3_", compares<Text, Text, String::CStringEquals>);
  bindings.add("_ZN7testing8internal6String28CaseInsensitiveCStringEqualsEPKcS3_",
               compares<Text, Text, String::CaseInsensitiveCStringEquals>);
  bindings.add("_ZN7testing8internal2RE9FullMatchEPKcRKS1_", compares<Text, const RE&, RE::FullMatch>);
  bindings.add("_ZN7testing8internal2RE12PartialMatchEPKcRKS1_", compares<Text, const RE&, RE::PartialMatch>);
}

bool is_googletest_helper(const char* symbol) {
  constexpr std::string_view helpers[] = {
      // Values and messages.
      "Assertion", "Message::", "AppendUserMessage", "EqFailure", "GetBoolAssertion", "Format", "Print",
      "UniversalPrint", "String::Format", "StringStreamToString", "GTestLog::",
      // Comparisons of values that the model has already read.
      "DoubleLE", "FloatLE", "DoubleNear", "RE::", "MatchMatrix::", "FindMaxBipartite", "UnorderedElementsAre",
      // What matchers and expectations are built from.
      "JoinAsKeyValueTuple", "ConvertIdentifierNameToWords", "GetWithoutMatchers"};
  if (std::strstr(symbol, "7testing") == nullptr) return false;
  const std::string readable = demangle(symbol);
  std::string_view name = readable;
  if (!name.starts_with("testing::")) return false;
  name.remove_prefix(name.starts_with("testing::internal::") ? std::strlen("testing::internal::")
                                                             : std::strlen("testing::"));
  return std::ranges::any_of(helpers, [name](std::string_view helper) { return name.starts_with(helper); });
}

}  // namespace ordo::runtime
