// Standard output and standard error are kept with the execution. No other file can be used.
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <span>

#include "runtime/atomics.h"
#include "runtime/library/formats.h"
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

int descriptor_of(FILE* file) { return file == stdout ? STDOUT_FILENO : file == stderr ? STDERR_FILENO : -1; }

class Capture final : public std::streambuf {
 public:
  explicit Capture(int file) : file_(file) {}

 private:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    will_read(text, size);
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

// The model has streams of its own, which get their first bytes back for each execution.
struct Streams {
  Capture output{STDOUT_FILENO};
  Capture errors{STDERR_FILENO};
  std::ostream cout{&output};
  std::ostream cerr{&errors};
};
using StreamBytes = std::array<char, sizeof(Streams)>;
alignas(Streams) StreamBytes streams_storage;
StreamBytes fresh_streams;

// A locale with a facet of the user's counts its references to the standard facets. Executions that are cut short or
// resumed leave those counts too high or too low, so they start far from 0.
void pin_standard_facets() {
  struct Facet {
    const void* virtual_functions;
    int references;
  };
  struct Locale {
    int references;
    Facet** facets;
    std::size_t count;
    Facet** caches;
  };
  const Locale& classic = **reinterpret_cast<const Locale* const*>(&std::locale::classic());
  for (Facet** table : {classic.facets, classic.caches}) {
    for (Facet* facet : std::span(table, classic.count)) {
      if (facet != nullptr) facet->references = INT_MAX / 2;
    }
  }
}

int print_to_file(FILE* file, const char* format, va_list arguments) {
  const int size = measure_formatted(format, arguments);
  if (size < 0) return size;
  if (std::size_t(size) > max_output) refuse("so much output from one call");
  // The execution may end while the text waits for its turn, so the text must not own memory.
  char* text = static_cast<char*>(alloca(size + 1));
  std::vsnprintf(text, size + 1, format, arguments);
  emit(descriptor_of(file), {text, std::size_t(size)});
  return size;
}

int model_printf(const char* format, ...) { ORDO_WITH_ARGUMENTS(print_to_file(stdout, format, arguments)); }
int model_fprintf(FILE* file, const char* format, ...) { ORDO_WITH_ARGUMENTS(print_to_file(file, format, arguments)); }

int put_character(int character, FILE* file) {
  const char byte = static_cast<char>(character);
  emit(descriptor_of(file), {&byte, 1});
  return character;
}

std::size_t put_bytes(int file, const char* bytes, std::size_t size) {
  will_read(bytes, size);
  emit(file, {bytes, size});
  return size;
}

}  // namespace

bool is_in_standard_stream(const void* object) {
  return address_of(object) - address_of(&streams_storage) < sizeof streams_storage;
}

void check_standard_stream(const void* object) {
  if (!is_in_standard_stream(object)) refuse("standard input or the wide standard streams");
}

std::span<char> standard_streams() { return streams_storage; }

// Never destroyed: what they own was on the heap of an execution that is gone.
void reset_streams() { streams_storage = fresh_streams; }

void bind_output(Bindings& bindings) {
  pin_standard_facets();
  const Streams* streams = new (streams_storage.data()) Streams;
  fresh_streams = streams_storage;
  bindings.add_variable("_ZSt4cout", &streams->cout);
  bindings.add_variable("_ZSt4cerr", &streams->cerr);
  bindings.add_variable("_ZSt4clog", &streams->cerr);
  bindings.add({"_ZNSt8ios_base4InitC1Ev", "_ZNSt8ios_base4InitD1Ev", "_ZNSt8ios_base15sync_with_stdioEb", "fflush",
                "ferror", "setbuf", "setvbuf", "isatty"},
               [] { return 0; });
  bindings.add("fileno", descriptor_of);
  bindings.add("_ZNSt8ios_base6xallocEv", [] {
    constexpr int reserved = 4;  // The library keeps the first few for itself.
    return reserved +
           static_cast<int>(
               perform_beside(&fresh_streams, {.action = Action::update, .update = Update::add, .operand = 1}).value);
  });

  bindings.add("printf", model_printf);
  bindings.add("fprintf", model_fprintf);
  bindings.add("vfprintf", print_to_file);
  bindings.add("vprintf",
               [](const char* format, va_list arguments) { return print_to_file(stdout, format, arguments); });
  bindings.add("puts", [](const char* text) { return model_printf("%s\n", text); });
  bindings.add("fputs", [](const char* text, FILE* file) { return model_fprintf(file, "%s", text); });
  bindings.add("perror", [](const char* text) { model_fprintf(stderr, "%s: %s\n", text, std::strerror(errno)); });
  bindings.add({"fputc", "putc"}, put_character);
  bindings.add("putchar", [](int character) { return put_character(character, stdout); });
  bindings.add("write", put_bytes);
  bindings.add("fwrite", [](const char* bytes, std::size_t size, std::size_t count, FILE* file) {
    put_bytes(descriptor_of(file), bytes, size * count);
    return count;
  });
}

}  // namespace ordo::runtime
