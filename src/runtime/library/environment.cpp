// What a program can learn of the world: time, chance and the machine. Each is fixed, and the verdict says so.
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "engine/mix.h"
#include "runtime/library/library.h"
#include "runtime/memory.h"
#include "runtime/time.h"

namespace ordo::runtime {

namespace {

// Each thread has a sequence of its own, so that the numbers do not depend on the schedule.
std::uint64_t draw(std::string_view source) {
  note_fixed_input(source);
  run.symmetry.note_identity_used(run.current->id);
  run.current->loops.note_effect();
  return run.current->random_state = engine::mix(run.current->random_state, 1);
}

// Unlike rand, this family takes no lock.
void use_rand48() { will_write(&run.image->library_statics().rand48, 1); }

long fill_at_random(unsigned char* bytes, std::size_t size) {
  will_write(bytes, size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = draw("getrandom");
  return static_cast<long>(size);
}

void get_time(timespec* time) {
  const Nanoseconds now = read_clock();
  assign(time, {now / one_second, now % one_second});
}

}  // namespace

int processors() {
  note_fixed_input("the number of processors (2)");
  return 2;
}

void bind_environment(Bindings& bindings) {
  bindings.add({"_ZNSt6chrono3_V212steady_clock3nowEv", "_ZNSt6chrono3_V212system_clock3nowEv"}, read_clock);
  bindings.add("clock_gettime", [](clockid_t, timespec* time) { return get_time(time), 0; });
  bindings.add("clock_getres", [](clockid_t, timespec* step) {
    if (step != nullptr) assign(step, {0, 1});
    return 0;
  });
  bindings.add("timespec_get", [](timespec* time, int base) { return get_time(time), base; });
  bindings.add("gettimeofday", [](timeval* time) {
    const Nanoseconds now = read_clock();
    assign(time, {now / one_second, now % one_second / 1000});
    return 0;
  });
  bindings.add("time", [](std::time_t* time) {
    const std::time_t now = read_clock() / one_second;
    if (time != nullptr) assign(time, now);
    return now;
  });
  bindings.add("clock", [] { return read_clock() / (one_second / CLOCKS_PER_SEC); });
  bindings.add({"nanosleep", "thrd_sleep"},
               [](const timespec* duration) { return sleep_for(to_nanoseconds(duration)), 0; });
  bindings.add("clock_nanosleep", [](clockid_t, int flags, const timespec* time) {
    (flags == TIMER_ABSTIME ? pass_deadline : sleep_for)(to_nanoseconds(time));
    return 0;
  });
  bindings.add("usleep", [](useconds_t duration) { return sleep_for(Nanoseconds{duration} * 1000), 0; });
  bindings.add("sleep", [](unsigned duration) { return sleep_for(duration * one_second), 0; });

  bindings.add("_ZNSt13random_device9_M_getvalEv", [] { return static_cast<unsigned>(draw("std::random_device")); });
  bindings.add({"rand", "random"}, [] { return static_cast<long>(draw("rand") >> 33); });
  bindings.add("getrandom", fill_at_random);
  bindings.add("getentropy", [](unsigned char* bytes, std::size_t size) { return fill_at_random(bytes, size), 0; });
  bindings.add("rand_r", [](unsigned* seed) { return will_write(seed, sizeof *seed), rand_r(seed); });
  bindings.add({"srand", "srandom"}, [](unsigned seed) { run.current->random_state = seed; });
  bindings.add("lrand48", [] { return use_rand48(), static_cast<long>(draw("rand") >> 33); });
  bindings.add("drand48", [] { return use_rand48(), static_cast<double>(draw("rand") >> 11) * 0x1p-53; });
  bindings.add("srand48", [](unsigned seed) { use_rand48(), run.current->random_state = seed; });
  bindings.add("_ZNKSt13random_device13_M_getentropyEv", [] { return 0.0; });
  bindings.add({"_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
                "_ZNSt13random_device7_M_finiEv"},
               [] {});

  bindings.add({"_ZNSt6thread20hardware_concurrencyEv", "get_nprocs", "get_nprocs_conf"}, processors);
  bindings.add("sysconf", [](int name) -> long {
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? processors() : sysconf(name);
  });
  bindings.add("getpid", [] { return note_fixed_input("the process id"), 1000; });
  bindings.add({"getenv", "secure_getenv"}, [](const char* name) {
    will_read_text(name);
    note_fixed_input("environment variables");
    return std::getenv(name);
  });
}

}  // namespace ordo::runtime

// The processor's cycle counter, at one cycle a nanosecond.
extern "C" std::int64_t __ordo_cycles() { return ordo::runtime::read_clock(); }
