// What a model may call of GoogleTest's compiled library.
#include "runtime/gtest/library.h"

#include <cxxabi.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <concepts>
#include <cstring>
#include <map>

#include "runtime/memory.h"

namespace ordo::runtime {
namespace {

using testing::internal::RE;

template <class Char>
void will_use(const Char* text) {
  if (text != nullptr) will_read(text, (std::char_traits<Char>::length(text) + 1) * sizeof(Char));
}
template <class Char>
void will_use(const std::basic_string<Char>& text) {
  will_read(&text, sizeof text);
  will_read(text.data(), text.size() * sizeof(Char));
}
void will_use(std::integral auto) {}
void will_use(const RE& expression) { will_read(&expression, sizeof expression); }
void will_use(std::ostream* stream) { will_output_to(*stream); }

// A function, and what the model calls in its place.
using StandIn = std::pair<const void*, const void*>;

template <class Result, class... Arguments>
struct Marked {
  template <Result (*function)(Arguments...)>
  static StandIn of() {
    const auto marked = [](Arguments... arguments) { return (will_use(arguments), ...), function(arguments...); };
    return {reinterpret_cast<const void*>(function), reinterpret_cast<const void*>(+marked)};
  }
};

template <class Char,
          void (*function)(const Char*, std::size_t, std::ostream*) = testing::internal::UniversalPrintArray>
StandIn array_printer() {
  const auto marked = [](const Char* first, std::size_t count, std::ostream* stream) {
    will_read(first, count * sizeof(Char));
    will_use(stream);
    function(first, count, stream);
  };
  return {reinterpret_cast<const void*>(function), reinterpret_cast<const void*>(+marked)};
}

template <class Text>
using Asserts = Marked<testing::AssertionResult, const char*, const char*, Text, Text>;
template <class Second>
using Compares = Marked<bool, const char*, Second>;
template <class Value>
using Prints = Marked<void, Value, std::ostream*>;

// For the functions that touch the program's memory even when no assertion fails.
std::map<const void*, const void*> stand_ins() {
  using namespace testing;
  using namespace testing::internal;
  return {Asserts<const char*>::of<CmpHelperSTREQ>(),
          Asserts<const char*>::of<CmpHelperSTRNE>(),
          Asserts<const wchar_t*>::of<CmpHelperSTREQ>(),
          Asserts<const wchar_t*>::of<CmpHelperSTRNE>(),
          Asserts<const char*>::of<CmpHelperSTRCASEEQ>(),
          Asserts<const char*>::of<CmpHelperSTRCASENE>(),
          Asserts<const char*>::of<IsSubstring>(),
          Asserts<const char*>::of<IsNotSubstring>(),
          Asserts<const std::string&>::of<IsSubstring>(),
          Asserts<const std::string&>::of<IsNotSubstring>(),
          Compares<const char*>::of<String::CStringEquals>(),
          Compares<const char*>::of<String::CaseInsensitiveCStringEquals>(),
          Compares<const RE&>::of<RE::FullMatch>(),
          Compares<const RE&>::of<RE::PartialMatch>(),
          Prints<const char*>::of<PrintTo>(),
          Prints<const wchar_t*>::of<PrintTo>(),
          Prints<const char16_t*>::of<PrintTo>(),
          Prints<const char32_t*>::of<PrintTo>(),
          Prints<const std::string&>::of<PrintStringTo>(),
          Prints<const std::wstring&>::of<PrintWideStringTo>(),
          Prints<const std::u16string&>::of<PrintU16StringTo>(),
          Prints<const std::u32string&>::of<PrintU32StringTo>(),
          Prints<signed char>::of<PrintTo>(),
          Prints<unsigned char>::of<PrintTo>(),
          Prints<wchar_t>::of<PrintTo>(),
          Prints<char32_t>::of<PrintTo>(),
          array_printer<char>(),
          array_printer<wchar_t>(),
          array_printer<char16_t>(),
          array_printer<char32_t>(),
          array_printer<unsigned char, PrintBytesInObjectTo>()};
}

// A compiled expression lives on the C library's heap, which no snapshot holds. So all executions share one for each
// pattern, and none frees it.
void compile_expression(void* expression, const char* pattern) {
  static std::map<std::string, RE> compiled;
  will_read_text(pattern);
  will_write(expression, sizeof(RE));
  const HostScope host;
  std::memcpy(expression, &compiled.try_emplace(pattern, pattern).first->second, sizeof(RE));
}

template <class Text>
testing::Message& append_to_message(testing::Message& message, Text text) {
  will_use(text);
  return message << text;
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
  bindings.add("__cxa_demangle", demangle_for_model);
  bindings.add("_ZN7testing8internal2RE4InitEPKc", compile_expression);
  bindings.add({"_ZN7testing8internal2RED1Ev", "_ZN7testing8internal2RED2Ev"},
               [](void* expression) { will_write(expression, sizeof(RE)); });
  bindings.add({"_ZN7testing7MessagelsEPKw", "_ZN7testing7MessagelsEPw"}, append_to_message<const wchar_t*>);
  bindings.add("_ZN7testing7MessagelsERKNSt7__cxx1112basic_stringIwSt11char_traitsIwESaIwEEE",
               append_to_message<const std::wstring&>);
}

const void* googletest_helper(const char* symbol, const void* function) {
  if (std::strstr(symbol, "7testing") == nullptr) return nullptr;
  static const auto marked = stand_ins();
  if (const auto found = marked.find(function); found != marked.end()) return found->second;

  // These are given numbers, constant texts and GoogleTest's own objects.
  constexpr std::string_view helpers[] = {
      // Values and messages.
      "Assertion", "Message::", "AppendUserMessage", "EqFailure", "GetBoolAssertion", "Format", "PrintTo(__int128",
      "PrintTo(unsigned __int128", "String::Format", "StringStreamToString", "GTestLog::",
      // Comparisons.
      "DoubleLE", "FloatLE", "DoubleNear", "MatchMatrix::", "FindMaxBipartite", "UnorderedElementsAre",
      // What matchers and expectations are built from.
      "JoinAsKeyValueTuple", "ConvertIdentifierNameToWords", "GetWithoutMatchers"};
  const std::string readable = demangle(symbol);
  std::string_view name = readable;
  if (!name.starts_with("testing::")) return nullptr;
  name.remove_prefix(name.starts_with("testing::internal::") ? std::strlen("testing::internal::")
                                                             : std::strlen("testing::"));
  const auto is_named = [name](std::string_view helper) { return name.starts_with(helper); };
  return std::ranges::any_of(helpers, is_named) ? function : nullptr;
}

}  // namespace ordo::runtime
