// Printing into memory and scanning from it, with what each conversion of the format touches.
#include "runtime/library/formats.h"

#include <printf.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <span>
#include <tuple>

#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

std::size_t take_number(const char*& text) {
  std::size_t number = 0;
  while (*text >= '0' && *text <= '9') number = number * 10 + (*text++ - '0');
  return number;
}

// The N of "N$", or 0.
std::size_t take_position(const char*& text) {
  const char* end = text;
  const std::size_t position = take_number(end);
  return *end == '$' ? (text = end + 1, position) : 0;
}

std::string_view take_modifier(const char*& text) {
  const std::string_view modifier(text, std::strspn(text, "hlLqjzZt"));
  text += modifier.size();
  return modifier;
}

std::size_t integer_size(std::string_view modifier) {
  return modifier.empty() ? sizeof(int) : modifier == "hh" ? 1 : modifier == "h" ? sizeof(short) : sizeof(long);
}

void will_print(const char* format, std::span<char* const> words) {
  std::size_t next = 0;
  const auto word = [&](std::size_t position) {
    const std::size_t index = position != 0 ? position - 1 : next++;
    return index < words.size() ? words[index] : nullptr;
  };
  // A width or a precision; a negative one is none.
  const auto take_limit = [&] {
    if (*format != '*') return take_number(format);
    const int limit = static_cast<int>(address_of(word(take_position(++format))));
    return limit < 0 ? SIZE_MAX : limit;
  };
  while ((format = std::strchr(format, '%')) != nullptr) {
    const std::size_t position = take_position(++format);
    format += std::strspn(format, "-+ #0'I");
    take_limit();
    const std::size_t precision = *format == '.' ? (++format, take_limit()) : SIZE_MAX;
    const std::string_view modifier = take_modifier(format);
    if (*format == 0) return;
    const char conversion = *format++;
    char* const argument = std::strchr("diouxXbBeEfFgGaAcCsSpn", conversion) != nullptr ? word(position) : nullptr;
    if (argument == nullptr) continue;
    if (conversion == 'n') {
      will_write(argument, integer_size(modifier));
    } else if (conversion == 'S' || (conversion == 's' && modifier == "l")) {
      will_read_wide_text(reinterpret_cast<wchar_t*>(argument), precision);
    } else if (conversion == 's') {
      will_read_text(argument, precision);
    }
  }
}

int print_to_buffer(char* buffer, std::size_t capacity, const char* format, va_list arguments) {
  const int size = measure_formatted(format, arguments);
  const std::size_t kept = std::min<std::size_t>(capacity, size + 1);
  if (size < 0 || kept == 0) return size;
  will_write(buffer, kept);
  // The text may be made from the buffer itself, which sprintf tolerates when it appends.
  return capacity == SIZE_MAX ? std::vsprintf(buffer, format, arguments)
                              : std::vsnprintf(buffer, kept, format, arguments);
}

int print_to_block(char** block, const char* format, va_list arguments) {
  const int size = measure_formatted(format, arguments);
  if (size < 0) return size;
  assign(block, static_cast<char*>(allocate(size + 1)));
  return print_to_buffer(*block, size + 1, format, arguments);
}

// What one conversion of scanf stores.
struct Scanned {
  char* target = nullptr;
  std::size_t size = 0;  // 0 for a terminated text.
  bool counts = true;    // Towards the result, as all but %n do.
};
constexpr std::size_t max_scanned = 24;

std::size_t list_scanned(const char* format, va_list arguments, std::span<Scanned, max_scanned> all) {
  std::size_t count = 0;
  while ((format = std::strchr(format, '%')) != nullptr) {
    const bool positional = take_position(++format) != 0;
    const bool skipped = *format == '*' && ++format;
    const std::size_t width = take_number(format);
    const std::string_view modifier = take_modifier(format);
    if (*format == 0) break;
    const char conversion = *format++;
    if (conversion == '[') {
      format += *format == '^';
      format += *format == ']';
      format += std::strcspn(format, "]");
    }
    if (skipped || conversion == '%') continue;
    const bool is_text = std::strchr("cs[", conversion) != nullptr;
    if (positional || count == all.size() || std::strchr("diouxXneEfFgGaApcs[", conversion) == nullptr ||
        (is_text && !modifier.empty())) {
      refuse("this format of sscanf");
    }
    std::size_t size = conversion == 'p' ? sizeof(void*) : integer_size(modifier);
    if (is_text) size = conversion == 'c' ? std::max<std::size_t>(width, 1) : 0;
    if (std::strchr("eEfFgGaA", conversion) != nullptr && !modifier.empty() && modifier != "l")
      size = sizeof(long double);
    all[count++] = {va_arg(arguments, char*), size, conversion != 'n'};
  }
  return count;
}

// Only the scan itself shows how much is stored, so it goes into cells of its own first.
int scan(const char* text, const char* format, va_list arguments) {
  const std::size_t length = will_read_text(text);
  will_read_text(format);
  std::array<Scanned, max_scanned> scanned;
  const std::size_t count = list_scanned(format, arguments, scanned);
  const std::size_t cell_size = (length / 16 + 1) * 16;
  char* const block = static_cast<char*>(std::memset(allocate(count * cell_size), 0xff, count * cell_size));
  std::array<char*, max_scanned> cells{};
  for (std::size_t i = 0; i < count; ++i) cells[i] = block + i * cell_size;
  const int result = std::apply([=](auto... cell) { return std::sscanf(text, format, cell...); }, cells);

  int left = result;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [target, given_size, counts] = scanned[i];
    const std::string_view cell(cells[i], std::min(given_size, cell_size));
    if (counts ? left-- <= 0 : cell.find_first_not_of('\xff') == cell.npos) break;
    const std::size_t size = given_size != 0 ? cell.size() : std::strlen(cells[i]) + 1;
    will_write(target, size);
    std::memcpy(target, cells[i], size);
  }
  deallocate(block);
  return result;
}

int model_sprintf(char* buffer, const char* format, ...) {
  ORDO_WITH_ARGUMENTS(print_to_buffer(buffer, SIZE_MAX, format, arguments));
}
int model_snprintf(char* buffer, std::size_t capacity, const char* format, ...) {
  ORDO_WITH_ARGUMENTS(print_to_buffer(buffer, capacity, format, arguments));
}
int model_asprintf(char** block, const char* format, ...) {
  ORDO_WITH_ARGUMENTS(print_to_block(block, format, arguments));
}
int model_sscanf(const char* text, const char* format, ...) { ORDO_WITH_ARGUMENTS(scan(text, format, arguments)); }

}  // namespace

int measure_formatted(const char* format, va_list arguments) {
  will_read_text(format);
  const std::size_t count = parse_printf_format(format, 0, nullptr);
  auto* types = static_cast<int*>(alloca((count + 1) * sizeof(int)));
  auto* words = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  std::fill_n(types, count, PA_INT);
  parse_printf_format(format, count, types);
  va_list copy;
  va_copy(copy, arguments);
  for (std::size_t i = 0; i < count; ++i) {
    words[i] = nullptr;
    if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) {
      va_arg(copy, long double);
    } else if ((types[i] & ~PA_FLAG_MASK) == PA_DOUBLE) {
      va_arg(copy, double);
    } else {
      words[i] = va_arg(copy, char*);
    }
  }
  va_end(copy);
  will_print(format, {words, count});
  va_copy(copy, arguments);
  const int size = std::vsnprintf(nullptr, 0, format, copy);
  va_end(copy);
  return size;
}

void bind_formats(Bindings& bindings) {
  bindings.add("sprintf", model_sprintf);
  bindings.add("snprintf", model_snprintf);
  bindings.add("asprintf", model_asprintf);
  bindings.add("vsprintf", [](char* buffer, const char* format, va_list arguments) {
    return print_to_buffer(buffer, SIZE_MAX, format, arguments);
  });
  bindings.add("vsnprintf", print_to_buffer);
  bindings.add("vasprintf", print_to_block);
  bindings.add({"sscanf", "__isoc99_sscanf", "__isoc23_sscanf"}, model_sscanf);
  bindings.add({"vsscanf", "__isoc99_vsscanf", "__isoc23_vsscanf"}, scan);
}

}  // namespace ordo::runtime
