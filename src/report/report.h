// Everything that one run of the command found, and the facts that every format derives from it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "audit/audit.h"
#include "engine/result.h"

namespace ordo::report {

struct ModelReport {
  std::string name;  // Its file, then the test if it is one. Empty for an error that precedes every model.
  std::string file;  // Absolute.
  Result result;
  std::string token;           // For --replay; empty if nothing failed.
  std::string replay_command;  // A whole command line for a shell.
};

// How the models were searched: what a closing line must state besides the result.
struct Method {
  std::string engine;        // "exhaustive", "relacy" or "stress".
  std::string memory_model;  // Empty where the hardware decides.
  std::string scope;         // Such as "shard 1 of 4" or "random search"; empty for a whole exhaustive search.
  bool lists_outputs = false;
};

struct Report {
  std::string command;  // "check", "audit" or "stress".
  Method method;
  std::vector<ModelReport> models;
  bool objects = false;  // --strict has a finding.
  std::optional<audit::Audit> audit;
};

// These need at least one model.
// The worst model (the first among equals), with the counts, outputs, sites and so on of them all.
ModelReport overall(const Report& report);
Verdict verdict(const Report& report);
int exit_code(const Report& report);

std::string_view name(Verdict verdict);
std::string_view name(FailureKind kind);
std::string_view name(SiteOperation operation);

// Such as "load ready -> true".
std::string operation_text(const TraceEvent& event);
// Such as "load ready -> true (acquire, reads #2)". Events are numbered from 1.
std::string describe(const TraceEvent& event);
std::string thread_name(const Failure& failure, int thread);
std::string load_buffering_message(const LoadBufferingPair& pair);

// Such as "verified: 12 executions under RC11 ...", with every bound and fixed input.
std::string closing_line(const Result& result, const Method& method);

// Which of the events to show if there is room for about `limit`: the culprits, each thread's end, what those read
// from, and then the latest. Ascending.
std::vector<int> events_that_fit(const std::vector<TraceEvent>& trace, std::size_t limit);

// Cuts a trace of more than twice `limit` events down to those that fit, and adds a note that says so.
void shorten(Failure& failure, std::size_t limit);

// "1 execution", "12,345 executions".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace ordo::report
