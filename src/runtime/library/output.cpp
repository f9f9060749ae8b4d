// Standard output and standard error are kept with the execution. No other file can be used.
#include <printf.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <iostream>

#include "runtime/atomics.h"
#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

constexpr std::size_t max_output = 1 << 20;

void emit(int file, std::string_view text) {
  if (file != STDOUT_FILENO && file != STDERR_FILENO) refuse("output to a file");
  const bool listed = run.options->outputs && file == STDOUT_FILENO;
  // Each write takes its turn, in an order that respects happens-before and adds nothing to it.
  if (listed) perform_beside(stdout, {.action = Action::update, .update = Update::add, .operand = 1});
  const HostScope host;
  if (listed) run.plain_output += text;
  if (run.output.size() < max_output) run.output += text;
}

int number_of(FILE* file) { return file == stdout ? STDOUT_FILENO : file == stderr ? STDERR_FILENO : -1; }

class Capture final : public std::streambuf {
 public:
  explicit Capture(int file) : file_(file) {}

 private:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    emit(file_, {text, static_cast<std::size_t>(size)});
    return size;
  }
  int_type overflow(int_type character) override {
    const char byte = traits_type::to_char_type(character);
    if (character != traits_type::eof()) xsputn(&byte, 1);
    return traits_type::not_eof(character);
  }

  int file_;
};

// The model has streams of its own, made anew after an execution that used them.
struct Streams {
  Capture output{STDOUT_FILENO};
  Capture errors{STDERR_FILENO};
  std::ostream cout{&output};
  std::ostream cerr{&errors};
};
alignas(Streams) std::array<char, sizeof(Streams)> streams_storage;
Streams* streams = nullptr;
bool streams_used = false;

void will_read_arguments(const char* format, va_list given) {
  will_read_text(format);
  std::array<int, 64> types{};
  const std::size_t count = std::min(parse_printf_format(format, types.size(), types.data()), types.size());
  // With a precision, a string need not be terminated.
  const std::size_t limit = std::strstr(format, ".*s") != nullptr ? 1 : SIZE_MAX;
  va_list arguments;
  va_copy(arguments, given);
  for (std::size_t i = 0; i < count; ++i) {
    if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) {
      va_arg(arguments, long double);
    } else if ((types[i] & ~PA_FLAG_MASK) == PA_DOUBLE) {
      va_arg(arguments, double);
    } else if (const char* text = va_arg(arguments, const char*); types[i] == PA_STRING && text != nullptr) {
      will_read_text(text, limit);
    }
  }
  va_end(arguments);
}

HostVector<char> formatted(const char* format, va_list arguments) {
  will_read_arguments(format, arguments);
  va_list again;
  va_copy(again, arguments);
  HostVector<char> text(std::max(std::vsnprintf(nullptr, 0, format, again), 0) + 1);
  va_end(again);
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text;
}

int print_to_file(FILE* file, const char* format, va_list arguments) {
  // The execution may end while the text waits for its turn, so the text must not own memory.
  std::size_t size = 0;
  char* copy = nullptr;
  {
    const HostVector<char> text = formatted(format, arguments);
    size = text.size() - 1;
    if (size > max_output) refuse("so much output from one call");
    copy = static_cast<char*>(std::memcpy(alloca(size + 1), text.data(), size));
  }
  emit(number_of(file), {copy, size});
  return static_cast<int>(size);
}

int print_to_buffer(char* buffer, std::size_t capacity, const char* format, va_list arguments) {
  const HostVector<char> text = formatted(format, arguments);
  const std::size_t size = std::min(capacity, text.size());
  will_write(buffer, size);
  if (size != 0) static_cast<char*>(std::memcpy(buffer, text.data(), size))[size - 1] = 0;
  return static_cast<int>(text.size() - 1);
}

#define ORDO_WITH_ARGUMENTS(call) \
  va_list arguments;              \
  va_start(arguments, format);    \
  const int result = call;        \
  va_end(arguments);              \
  return result

int model_printf(const char* format, ...) { ORDO_WITH_ARGUMENTS(print_to_file(stdout, format, arguments)); }
int model_fprintf(FILE* file, const char* format, ...) { ORDO_WITH_ARGUMENTS(print_to_file(file, format, arguments)); }
int model_sprintf(char* buffer, const char* format, ...) {
  ORDO_WITH_ARGUMENTS(print_to_buffer(buffer, SIZE_MAX, format, arguments));
}
int model_snprintf(char* buffer, std::size_t capacity, const char* format, ...) {
  ORDO_WITH_ARGUMENTS(print_to_buffer(buffer, capacity, format, arguments));
}

int put_character(int character, FILE* file) {
  const char byte = static_cast<char>(character);
  emit(number_of(file), {&byte, 1});
  return character;
}

std::size_t put_bytes(int file, const char* bytes, std::size_t size) {
  will_read(bytes, size);
  emit(file, {bytes, size});
  return size;
}

}  // namespace

void reset_streams() {
  // Never destroyed: what they own was on the heap of an execution that is gone.
  if (std::exchange(streams_used, false)) new (streams) Streams;
}

void bind_output(Bindings& bindings) {
  streams = new (streams_storage.data()) Streams;
  bindings.add_variable("_ZSt4cout", &streams->cout);
  bindings.add_variable("_ZSt4cerr", &streams->cerr);
  bindings.add_variable("_ZSt4clog", &streams->cerr);
  bindings.add({"_ZNSt8ios_base4InitC1Ev", "_ZNSt8ios_base4InitD1Ev", "_ZNSt8ios_base15sync_with_stdioEb", "fflush",
                "setbuf", "setvbuf", "isatty"},
               [] { return 0; });

  bindings.add("printf", model_printf);
  bindings.add("fprintf", model_fprintf);
  bindings.add("sprintf", model_sprintf);
  bindings.add("snprintf", model_snprintf);
  bindings.add("vfprintf", print_to_file);
  bindings.add("vsnprintf", print_to_buffer);
  bindings.add("vprintf",
               [](const char* format, va_list arguments) { return print_to_file(stdout, format, arguments); });
  bindings.add("vsprintf", [](char* buffer, const char* format, va_list arguments) {
    return print_to_buffer(buffer, SIZE_MAX, format, arguments);
  });
  bindings.add("puts", [](const char* text) { return model_printf("%s\n", text); });
  bindings.add("fputs", [](const char* text, FILE* file) { return model_fprintf(file, "%s", text); });
  bindings.add("perror", [](const char* text) { model_fprintf(stderr, "%s: %s\n", text, std::strerror(errno)); });
  bindings.add({"fputc", "putc"}, put_character);
  bindings.add("putchar", [](int character) { return put_character(character, stdout); });
  bindings.add("write", put_bytes);
  bindings.add("fwrite", [](const char* bytes, std::size_t size, std::size_t count, FILE* file) {
    put_bytes(number_of(file), bytes, size * count);
    return count;
  });
}

}  // namespace ordo::runtime

// A function of the compiled library changes the object in ways that only it knows.
extern "C" void __ordo_write_opaque(void* object, std::size_t size) {
  using namespace ordo::runtime;
  const Address address = address_of(object);
  if (address - address_of(&std::cin) < sizeof std::cin) refuse("reading standard input");
  if (object == &std::wcout || object == &std::wcerr || object == &std::wclog || object == &std::wcin)
    refuse("the wide standard streams");
  streams_used |= address - address_of(streams) < sizeof *streams;
  if (!in_arena(address)) return;
  will_write(object, size);
  run.current->loops.note_effect();
}
