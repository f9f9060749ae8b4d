// Many small models in one file, so that one compile serves them all. search_test.cpp reads each scenario's line:
//
//   SCENARIO(name, outcome, outcome_with_bug) { ... if (bug) ... }
//
// An outcome is a verdict or a kind of failure; `none` means that the scenario has no bug to switch on.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <string.h>

struct Scenario {
  const char* name;
  void (*run)(bool bug);
  struct Scenario* next;
};

static struct Scenario* scenarios;
static char** scenario_arguments;

#define SCENARIO(name, outcome, outcome_with_bug)                  \
  static void name(bool bug);                                      \
  __attribute__((constructor)) static void register_##name(void) { \
    static struct Scenario entry = {#name, name, 0};               \
    entry.next = scenarios;                                        \
    scenarios = &entry;                                            \
  }                                                                \
  static void name(__attribute__((unused)) const bool bug)

// NOLINTNEXTLINE(misc-definitions-in-headers): each file of scenarios is a program of its own.
int main(int count, char** arguments) {
  struct Scenario* scenario = scenarios;
  while (strcmp(scenario->name, arguments[1]) != 0) scenario = scenario->next;
  scenario_arguments = arguments;
  scenario->run(count > 2);
}
