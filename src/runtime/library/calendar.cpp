// Dates and their texts. The time zone is UTC, and the functions without `_r` share their result between threads.
#include <cstring>
#include <ctime>

#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

void use_time_zone() { note_fixed_input("the time zone (UTC)"); }

std::tm* split_time(const std::time_t* time, std::tm* parts) {
  will_read(time, sizeof *time);
  will_write(parts, sizeof *parts);
  return gmtime_r(time, parts);
}

std::tm* split_local_time(const std::time_t* time, std::tm* parts) { return use_time_zone(), split_time(time, parts); }

std::time_t join_time(std::tm* parts) {
  will_read(parts, sizeof *parts);
  will_write(parts, sizeof *parts);
  return timegm(parts);
}

char* spell_time(const std::tm* parts, char* text) {
  constexpr std::size_t size = 26;
  will_read(parts, sizeof *parts);
  will_write(text, size);
  return asctime_r(parts, text);
}

char* spell_local_time(const std::time_t* time, char* text) {
  will_read(time, sizeof *time);
  use_time_zone();
  std::tm parts;
  return gmtime_r(time, &parts) != nullptr ? spell_time(&parts, text) : nullptr;
}

std::size_t format_time(char* text, std::size_t capacity, const char* format, const std::tm* parts) {
  will_read_text(format);
  will_read(parts, sizeof *parts);
  will_write(text, capacity);
  return std::strftime(text, capacity, format, parts);
}

LibraryStatics& statics() { return run.image->library_statics(); }

}  // namespace

void bind_calendar(Bindings& bindings) {
  bindings.add("tzset", use_time_zone);
  bindings.add("gmtime_r", split_time);
  bindings.add("localtime_r", split_local_time);
  bindings.add("gmtime", [](const std::time_t* time) { return split_time(time, &statics().time); });
  bindings.add("localtime", [](const std::time_t* time) { return split_local_time(time, &statics().time); });
  bindings.add("timegm", join_time);
  bindings.add("mktime", [](std::tm* parts) { return use_time_zone(), join_time(parts); });
  bindings.add("asctime_r", spell_time);
  bindings.add("ctime_r", spell_local_time);
  bindings.add("asctime", [](const std::tm* parts) { return spell_time(parts, statics().time_text.data()); });
  bindings.add("ctime", [](const std::time_t* time) {
    return spell_time(split_local_time(time, &statics().time), statics().time_text.data());
  });
  bindings.add("strftime", format_time);
}

}  // namespace ordo::runtime
