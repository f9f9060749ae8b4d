// A failing execution as an SVG picture: a column for each thread, with time running down.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/result.h"

namespace ordo::report {

// `shown` indexes the trace, ascending. `link` gives the target of a click on an event at that position.
std::string picture(const Failure& failure, const std::vector<int>& shown,
                    const std::function<std::string(const Position&)>& link);

}  // namespace ordo::report
