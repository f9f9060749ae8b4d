// Reports for other programs. Each function returns a whole file; docs/command.md describes them.
#pragma once

#include <string>

#include "report/report.h"

namespace ordo::report {

std::string json_report(const Report& report);
std::string sarif_report(const Report& report);
std::string junit_report(const Report& report);
std::string html_report(const Report& report);

}  // namespace ordo::report
