// The C library's functions on memory and text, each with what it reads and writes.
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <cwchar>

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

template <class Number, class Part, Number (*function)(Number, Part*)>
Number split_number(Number number, Part* part) {
  will_write(part, sizeof *part);
  return function(number, part);
}

}  // namespace

void bind_strings(Bindings& bindings) {
  bindings.add({"memcpy", "memmove"}, copy);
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
  bindings.add("strlen", [](const char* text) { return will_read_text(text); });
  bindings.add("strnlen", will_read_text);
  bindings.add("wcslen", [](const wchar_t* text) {
    will_read(text, (std::wcslen(text) + 1) * sizeof *text);
    return std::wcslen(text);
  });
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

  bindings.add({"strtol", "strtoll", "__isoc23_strtol", "__isoc23_strtoll"}, parse<std::strtoll, int>);
  bindings.add({"strtoul", "strtoull", "__isoc23_strtoul", "__isoc23_strtoull"}, parse<std::strtoull, int>);
  bindings.add("strtof", parse<std::strtof>);
  bindings.add("strtod", parse<std::strtod>);
  bindings.add("strtold", parse<std::strtold>);
  bindings.add({"atoi", "atol", "atoll"}, [](const char* text) { return parse<std::strtoll, int>(text, nullptr, 10); });
  bindings.add("atof", [](const char* text) { return parse<std::strtod>(text, nullptr); });
  bindings.add("frexp", split_number<double, int, ::frexp>);
  bindings.add("frexpf", split_number<float, int, ::frexpf>);
  bindings.add("modf", split_number<double, double, ::modf>);
  bindings.add("modff", split_number<float, float, ::modff>);
  bindings.add("qsort", [](void* first, std::size_t count, std::size_t size, int (*compare)(const void*, const void*)) {
    will_write(first, count * size);
    run.current->loops.note_effect();
    std::qsort(first, count, size, compare);
  });
}

}  // namespace ordo::runtime
