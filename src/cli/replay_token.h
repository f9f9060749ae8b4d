// The token that names one execution of one program, and the command that replays it.
#pragma once

#include <string>
#include <vector>

#include "cli/options.h"

namespace ordo::cli {

// Written ENGINE:FINGERPRINT:EXECUTION.
struct ReplayToken {
  std::string engine;
  std::string fingerprint;  // Tells the model from every other, so it also picks one out of several.
  std::string execution;    // The engine's own token.
};

// A fingerprint of everything that the execution depends on, and of ordo's version.
std::string token_fingerprint(std::vector<std::string> parts);

std::string to_string(const ReplayToken& token);

// Throws if `text` is not a token.
ReplayToken parse_token(const std::string& text);

// Why a token whose fingerprint matches no model is refused.
inline constexpr const char* foreign_token =
    "this replay token comes from other sources, flags or options, or from another version of ordo";

// `--replay TOKEN` with the options that decide what the execution does, and none that only shape a search or a report.
std::vector<std::string> replay_options(const SearchOptions& search, const std::string& token);

// Those with the sources and flags, for a POSIX shell.
std::string replay_command(const Options& options, const std::string& token);

}  // namespace ordo::cli
