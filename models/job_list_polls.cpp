// No wake-up is lost: two sleeping workers finish a list with no help from its owner. Once poll() says so, the results
// are visible and the list can be destroyed under the worker that finished it.
#include "job_models.h"

int main() { models::poll_and_destroy(2, models::no_spinning); }
