// The C library's functions on memory and text, each with what it reads and writes.
#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <set>
#include <string>

#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

void* copy(void* to, const void* from, std::size_t size) {
  will_read(from, size);
  will_write(to, size);
  run.labels.copy(run.current->id, address_of(to), address_of(from), size, __ordo_dependencies);
  return std::memmove(to, from, size);
}

void* fill(void* to, int byte, std::size_t size) {
  will_write(to, size);
  return std::memset(to, byte, size);
}

// Returns the end of the copy.
char* copy_text(char* to, const char* from, std::size_t limit = SIZE_MAX) {
  const std::size_t length = will_read_text(from, limit);
  will_write(to, length + 1);
  std::memmove(to, from, length);
  to[length] = 0;
  return to + length;
}

char* duplicate(const char* text, std::size_t limit) {
  auto* block = static_cast<char*>(allocate(will_read_text(text, limit) + 1));
  copy_text(block, text, limit);
  return block;
}

template <class Result, Result (*function)(const char*, const char*)>
Result of_two_texts(const char* first, const char* second) {
  will_read_text(first);
  will_read_text(second);
  return function(first, second);
}

template <int (*function)(const char*, const char*, std::size_t)>
int compare_prefixes(const char* first, const char* second, std::size_t limit) {
  will_read_text(first, limit);
  will_read_text(second, limit);
  return function(first, second, limit);
}

template <const char* (*function)(const char*, int)>
const char* find_character(const char* text, int character) {
  will_read_text(text);
  return function(text, character);
}

template <auto function, class... Base>
auto parse(const char* text, char** end, Base... base) {
  will_read_text(text);
  if (end != nullptr) will_write(end, sizeof *end);
  return function(text, end, base...);
}

// The C library's own may keep a buffer on the host's heap while the comparison runs. This one is stable, too.
void sort(char* first, std::size_t count, std::size_t size, int (*compare)(const void*, const void*)) {
  will_read(first, count * size);
  const auto less = [compare](const char* left, const char* right) { return compare(left, right) < 0; };
  std::multiset<const char*, decltype(less)> order(less);
  for (std::size_t i = 0; i < count; ++i) order.insert(first + i * size);
  std::string sorted;
  for (const char* element : order) sorted.append(element, size);
  will_write(first, sorted.size());
  sorted.copy(first, sorted.size());
}

// Ends the token at `*rest` and moves `*rest` past it, or to null if it was the last.
char* separate(char** rest, const char* delimiters) {
  will_read(rest, sizeof *rest);
  char* const token = *rest;
  if (token == nullptr) return nullptr;
  will_read_text(delimiters);
  char* const end = token + std::strcspn(token, delimiters);
  will_read(token, end - token + 1);
  assign(rest, *end != 0 ? end + 1 : nullptr);
  if (*end != 0) assign(end, 0);
  return token;
}

// Unlike `separate`, it skips empty tokens, and leaves `*rest` at the terminator after the last.
char* next_token(char* text, const char* delimiters, char** rest) {
  if (text != nullptr) assign(rest, text);
  for (;;) {
    char* const token = separate(rest, delimiters);
    const bool last = *rest == nullptr;
    if (token == nullptr) return nullptr;
    if (last) assign(rest, token + std::strlen(token));
    if (*token != 0 || last) return *token != 0 ? token : nullptr;
  }
}

void bind_wide_strings(Bindings& bindings) {
  constexpr std::size_t unit = sizeof(wchar_t);
  bindings.add("wcslen", [](const wchar_t* text) { return will_read_wide_text(text); });
  bindings.add("wcscmp", [](const wchar_t* first, const wchar_t* second) {
    return will_read_wide_text(first), will_read_wide_text(second), std::wcscmp(first, second);
  });
  bindings.add({"wmemcpy", "wmemmove"},
               [](void* to, const void* from, std::size_t count) { return copy(to, from, count * unit); });
  bindings.add("wmemset", [](wchar_t* to, wchar_t character, std::size_t count) {
    return will_write(to, count * unit), std::wmemset(to, character, count);
  });
  bindings.add("wmemcmp", [](const wchar_t* first, const wchar_t* second, std::size_t count) {
    return will_read(first, count * unit), will_read(second, count * unit), std::wmemcmp(first, second, count);
  });
  bindings.add("wmemchr", [](const wchar_t* text, wchar_t character, std::size_t count) {
    return will_read(text, count * unit), std::wmemchr(text, character, count);
  });
}

}  // namespace

std::size_t will_read_wide_text(const wchar_t* text, std::size_t limit) {
  const std::size_t length = limit == SIZE_MAX ? std::wcslen(text) : wcsnlen(text, limit);
  will_read(text, std::min(length + 1, limit) * sizeof *text);
  return length;
}

void bind_strings(Bindings& bindings) {
  bindings.add({"memcpy", "memmove"}, copy);
  bindings.add("mempcpy", [](char* to, const void* from, std::size_t size) { return copy(to, from, size), to + size; });
  bindings.add("memset", fill);
  bindings.add({"bzero", "explicit_bzero"}, [](void* to, std::size_t size) { fill(to, 0, size); });
  bindings.add({"memcmp", "bcmp"}, [](const void* first, const void* second, std::size_t size) {
    will_read(first, size);
    will_read(second, size);
    return std::memcmp(first, second, size);
  });
  bindings.add("memchr", [](const char* bytes, int byte, std::size_t size) {
    const auto* found = static_cast<const char*>(std::memchr(bytes, byte, size));
    will_read(bytes, found ? found - bytes + 1 : size);
    return found;
  });
  bindings.add("memrchr", [](const char* bytes, int byte, std::size_t size) {
    return will_read(bytes, size), memrchr(bytes, byte, size);
  });
  bindings.add("memmem", [](const void* bytes, std::size_t size, const void* part, std::size_t part_size) {
    return will_read(bytes, size), will_read(part, part_size), memmem(bytes, size, part, part_size);
  });
  bindings.add("strlen", [](const char* text) { return will_read_text(text); });
  bindings.add("strnlen", will_read_text);
  bindings.add("strcpy", [](char* to, const char* from) { return copy_text(to, from), to; });
  bindings.add("stpcpy", [](char* to, const char* from) { return copy_text(to, from); });
  bindings.add("strncpy", [](char* to, const char* from, std::size_t size) {
    will_read_text(from, size);
    will_write(to, size);
    return std::strncpy(to, from, size);
  });
  bindings.add("strcat", [](char* to, const char* from) { return copy_text(to + will_read_text(to), from), to; });
  bindings.add("strncat", [](char* to, const char* from, std::size_t limit) {
    return copy_text(to + will_read_text(to), from, limit), to;
  });
  bindings.add("strdup", [](const char* text) { return duplicate(text, SIZE_MAX); });
  bindings.add("strndup", duplicate);
  bindings.add({"strcmp", "strcoll"}, of_two_texts<int, std::strcmp>);
  bindings.add("strcasecmp", of_two_texts<int, strcasecmp>);
  bindings.add("strspn", of_two_texts<std::size_t, std::strspn>);
  bindings.add("strcspn", of_two_texts<std::size_t, std::strcspn>);
  bindings.add("strstr", of_two_texts<const char*, std::strstr>);
  bindings.add("strpbrk", of_two_texts<const char*, std::strpbrk>);
  bindings.add("strncmp", compare_prefixes<std::strncmp>);
  bindings.add("strncasecmp", compare_prefixes<strncasecmp>);
  bindings.add("strchr", find_character<std::strchr>);
  bindings.add("strrchr", find_character<std::strrchr>);
  bindings.add("strsep", separate);
  bindings.add("strtok_r", next_token);
  bindings.add("strtok", [](char* text, const char* delimiters) {
    return next_token(text, delimiters, &run.image->library_statics().next_token);
  });
  bindings.add("strerror_r", [](int error, char* text, std::size_t size) {
    return will_write(text, size), strerror_r(error, text, size);
  });
  bindings.add("__xpg_strerror_r", [](int error, char* text, std::size_t size) {
    if (size != 0) copy_text(text, std::strerror(error), size - 1);
    return size > std::strlen(std::strerror(error)) ? 0 : ERANGE;
  });
  bind_wide_strings(bindings);

  bindings.add({"strtol", "strtoll", "__isoc23_strtol", "__isoc23_strtoll", "strtoimax", "__isoc23_strtoimax"},
               parse<std::strtoll, int>);
  bindings.add({"strtoul", "strtoull", "__isoc23_strtoul", "__isoc23_strtoull", "strtoumax", "__isoc23_strtoumax"},
               parse<std::strtoull, int>);
  bindings.add("strtof", parse<std::strtof>);
  bindings.add("strtod", parse<std::strtod>);
  bindings.add("strtold", parse<std::strtold>);
  bindings.add({"atoi", "atol", "atoll"}, [](const char* text) { return parse<std::strtoll, int>(text, nullptr, 10); });
  bindings.add("atof", [](const char* text) { return parse<std::strtod>(text, nullptr); });
  bindings.add("qsort", sort);
}

}  // namespace ordo::runtime
