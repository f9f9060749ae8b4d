// An audit for a terminal or a log, and its table as Markdown.
#pragma once

#include <string>

#include "audit/audit.h"
#include "report/text.h"

namespace ordo::report {

struct AuditView {
  bool traces = false;  // Show each counterexample in full.
  bool strict = false;  // Objections are errors.
};

// The evidence, the table of orders, the warnings and a closing line.
std::string audit_text(const audit::Audit& audit, const AuditView& view, const TextStyle& style);

// It holds only what is the same in every run, so a test can compare it with a copy in a manual.
std::string audit_markdown(const audit::Audit& audit);

// Such as "data race on `payload` at flag.cpp:8:12".
std::string evidence_message(const audit::Evidence& evidence);

}  // namespace ordo::report
