// Results on their way from the workers, and how they add up.
#pragma once

#include <string>

#include "engine/result.h"

namespace ordo::runtime {

std::string encode(const Result& result);
Result decode(const std::string& bytes);

// Takes the worse verdict, and the union of what the two covered. Leaves the counts alone.
void merge(Result& total, Result part);

}  // namespace ordo::runtime
