// A list starts only after the lists that it names, and sees their results: on a worker, on a waiter and inline.
#include <cassert>
#include <memory>

#include <ordo/job_system.h>

#include "job_models.h"

namespace {

void pair() {
  ordo::JobSystem system(2, models::no_spinning);
  ordo::JobList first, second;
  int made = 0, seen = 0;
  first.add([&] { made = 1; });
  second.add([&] { seen += made; });
  system.submit(first);
  const bool is_inline = ordo_choose(2) == 1;
  const std::thread::id owner = std::this_thread::get_id();
  if (is_inline) second.add([&] { assert(std::this_thread::get_id() == owner); });
  system.submit(second, {.priority = ordo::Priority::high, .parallelism = is_inline ? 0U : 1U, .after = {&first}});
  if (!is_inline) system.wait_all();
  assert(seen == 1);
}

// The first list is destroyed while the others may still be waiting their turn.
void triangle() {
  ordo::JobSystem system(1, models::no_spinning);
  auto first = std::make_unique<ordo::JobList>();
  ordo::JobList second, third;
  int digits = 0;
  first->add([&] { digits = 10 * digits + 1; });
  second.add([&] { digits = 10 * digits + 2; });
  third.add([&] { digits = 10 * digits + 3; });
  system.submit(*first);
  system.submit(second, {.after = {first.get()}});
  system.submit(third, {.after = {&second, first.get()}});
  if (ordo_choose(2) == 1) first.reset();
  third.wait();
  assert(digits == 123);
}

}  // namespace

int main() { models::choose(pair, triangle); }
