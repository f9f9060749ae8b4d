// No wake-up is lost and no job either, however long threads spin for work or for the lock before they sleep.
#include <ordo/job_options.h>

#include "job_models.h"

namespace {

void spin(unsigned idle_spins, unsigned lock_spins) {
  models::poll_and_destroy(1, {.idle_spins = idle_spins, .lock_spins = lock_spins, .wake_cost{}});
}

void for_work() { spin(models::zero_to_two(), 0); }
void for_the_lock() { spin(0, 1 + ordo_choose(2)); }
void for_both() { spin(1, 1); }

}  // namespace

int main() { models::choose(for_work, for_the_lock, for_both); }
