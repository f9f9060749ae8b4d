// Destroying a running list, or the system under it, loses no job and leaves no thread behind.
#include <cassert>
#include <optional>

#include <ordo/job_system.h>

#include "job_models.h"

int main() {
  std::optional<ordo::JobSystem> system(std::in_place, models::zero_to_two(), models::no_spinning);
  std::optional<ordo::JobList> list(std::in_place);
  int runs[2] = {};
  for (int& count : runs) list->add([&count] { ++count; });
  system->submit(*list);
  ordo_choose(2) == 1 ? system.reset() : list.reset();
  assert(runs[0] == 1 && runs[1] == 1);
}
