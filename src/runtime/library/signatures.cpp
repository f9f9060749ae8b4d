#include "runtime/library/signatures.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>

namespace ordo::runtime {

namespace {

// `patterns` are those of the shell, with `|` between them.
bool is_like(const std::string& name, const std::string& patterns) {
  return fnmatch(("@(" + patterns + ")").c_str(), name.c_str(), FNM_EXTMATCH) == 0;
}

// Names are matched without namespaces, template arguments and the prefix `basic_`.
constexpr char streams[] = "?(i|o|io)stream|?(i|o)@(string|str)stream";
constexpr char stream_buffers[] = "streambuf|stringbuf|strstreambuf";
constexpr char plain_classes[] =
    "[io]stream::sentry|ios_base::failure|locale|locale::@(facet|_Impl)|ctype|__ctype_abstract_base|numpunct|collate|"
    "@(num|time|money)_@(get|put)|moneypunct|__timepunct|codecvt|*_error|?(nested_)exception|bad_*|invalid_argument|"
    "out_of_range|"
    "error_@(category|code)|type_info|_Sp_make_shared_tag|allocator|hash|"
    "__future_base::_Result_base|thread::_State|pmr::memory_resource";
constexpr char free_functions[] =
    "operator|getline|ws|endl|ends|flush|__ostream_*|__istream_extract|__copy_streambufs*|*@(use|has)_facet|__throw_*|"
    "*_category|_Hash_bytes|_Fnv_hash_bytes|to_chars|from_chars|__convert_to_v";
// They read or change the state of the whole process.
constexpr char process_wide[] = "locale::global|ios_base::@(sync_with_stdio|xalloc)";
constexpr char scalars[] =
    "?(unsigned |signed )@(char|short|int|long|long long|__int128)|bool|wchar_t|char+([0-9])_t|float|?(long )double|"
    "__float128|_Float*|_Ios_*|_Set@(w|fill|base|precision|iosflags)|_Resetiosflags|fpos|chars_format|"
    "regex_constants::error_type";

void erase_all(std::string& text, std::string_view part, std::size_t keep = 0) {
  for (std::size_t at = 0; (at = text.find(part, at)) != text.npos;) text.erase(at + keep, part.size() - keep);
}

// The name of the function, and then the type of each parameter.
std::vector<std::string> split_signature(std::string name) {
  for (const char* symbol : {"operator<< ", "operator<<", "operator>>", "operator()"})
    erase_all(name, symbol, std::size("operator") - 1);
  for (const char* part : {"[abi:cxx11]", "std::", "__cxx11::", "_V2::", "__detail::", "basic_"}) erase_all(name, part);
  std::vector<std::string> parts(1);
  int depth = 0;
  for (std::size_t i = 0; i < name.size() && (name[i] != ')' || depth != 0); ++i) {
    if (name.compare(i, std::size("string<wchar_t") - 1, "string<wchar_t") == 0 && depth == 0) parts.back() += 'w';
    depth += name[i] == '<';
    if (depth == 0 && (name[i] == '(' || name[i] == ',')) {
      parts.emplace_back();
    } else if (depth == 0 && (name[i] != ' ' || !parts.back().empty())) {
      parts.back() += name[i];
    }
    depth -= name[i] == '>';
  }
  if (parts.back().empty()) parts.pop_back();
  parts[0].erase(0, parts[0].rfind(' ') + 1);  // The result's type, or the words for a thunk.
  return parts;
}

Use use_of_stream(const std::string& type) {
  return {type.starts_with('i') ? Use::Kind::input_stream : Use::Kind::output_stream, true};
}

std::optional<Use> use_of_object(const std::string& owner, const std::string& function, bool constant, bool thunk) {
  const bool constructs = owner == function;
  if (is_like(owner, streams)) {
    if (function.starts_with('~')) return Use{thunk ? Use::Kind::stream_state : Use::Kind::object, true};
    return constructs ? Use{Use::Kind::new_stream, true} : constant ? Use{Use::Kind::object} : use_of_stream(owner);
  }
  if (is_like(owner, stream_buffers) && !constructs && !function.starts_with('~'))
    return Use{Use::Kind::stream_buffer, true};
  // The number that it gets at first use holds for all executions.
  if (owner == "locale::id") return Use{};
  if (owner == "ios" && !constant) return Use{Use::Kind::stream_state, true};
  if (owner == "_Prime_rehash_policy") return Use{Use::Kind::object, true};  // Its member is mutable.
  if (owner.empty() ? is_like(function, free_functions)
                    : is_like(owner, std::string("ios|ios_base|") + stream_buffers + "|" + plain_classes)) {
    return Use{Use::Kind::object, !constant};
  }
  return std::nullopt;
}

// `last` is the use of the pointer before. With `only_keeps`, the function stores a stream's buffer without using it.
std::optional<Use> use_of_parameter(const std::string& type, const std::string& next, Use::Kind last, bool only_keeps) {
  const bool writes = type.find(" const") == type.npos;
  const std::string bare = type.substr(0, std::min(type.find(" const"), type.find_first_of("*&")));
  const std::uint8_t unit = bare == "wchar_t" || bare == "wstring" ? sizeof(wchar_t) : 1;
  if (is_like(type, "[io]streambuf_iterator|streambuf[*&]"))
    return only_keeps ? Use{} : Use{Use::Kind::stream_buffer, true};
  if (is_like(type, "@(char|wchar_t|void)?( const)[*]")) {
    if (last == Use::Kind::range) return Use{};
    if (next == "long" || next == "unsigned long") return Use{Use::Kind::counted, writes, unit};
    if (next == type || next == bare + " const*") return Use{Use::Kind::range, writes, unit};
    return bare == "void" ? Use{} : Use{writes ? Use::Kind::parallel : Use::Kind::text, writes, unit};
  }
  if (is_like(type, "tm?( const)[*]")) return Use{Use::Kind::time, writes};
  if (is_like(type, "@(locale::id|locale::facet|unsigned short) const[*]|__locale_struct[*]")) return Use{};
  if (!type.ends_with('&') || (type.find('*') != type.npos && !is_like(bare, "void|__locale_struct")))
    return std::nullopt;
  if (is_like(bare, streams)) return writes ? use_of_stream(bare) : Use{Use::Kind::object};
  if (is_like(bare, stream_buffers)) return Use{Use::Kind::stream_buffer, true};
  if (is_like(bare, "?(w)string")) return Use{Use::Kind::string, writes, unit};
  if (is_like(bare, std::string("ios|ios_base|void|__locale_struct|complex|error_condition|__time_get_state|") +
                        scalars + "|" + plain_classes)) {
    return Use{Use::Kind::object, writes};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Signature> signature_of(std::string_view name) {
  if (name.find("locale::locale(char const*") != name.npos || name.find("locale const&, char const*") != name.npos ||
      name.find("_Impl::_Impl(char const*") != name.npos || name.find("filesystem") != name.npos) {
    return std::nullopt;
  }
  const std::vector<std::string> parts = split_signature(std::string(name));
  const std::size_t colons = parts[0].rfind("::");
  const std::string owner = colons == name.npos ? "" : parts[0].substr(0, colons);
  const std::string function = colons == name.npos ? parts[0] : parts[0].substr(colons + 2);
  const std::optional<Use> object =
      use_of_object(owner, function, name.ends_with(") const"), name.starts_with("virtual thunk"));
  if (!object || is_like(parts[0], process_wide)) return std::nullopt;

  Signature signature{.object = *object, .parameters = {}, .variadic = parts.back() == "..."};
  for (std::size_t i = 1; i < parts.size() - signature.variadic; ++i) {
    if (is_like(parts[i], scalars)) continue;
    const Use::Kind last = signature.parameters.empty() ? Use::Kind::address : signature.parameters.back().kind;
    const std::optional<Use> use =
        use_of_parameter(parts[i], i + 1 < parts.size() ? parts[i + 1] : "", last, owner == "ios" || owner == function);
    if (!use) return std::nullopt;
    signature.parameters.push_back(*use);
  }
  return signature;
}

}  // namespace ordo::runtime
