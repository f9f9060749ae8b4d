// Turns a fatal signal or std::terminate in the model into a finding.
#pragma once

namespace ordo::runtime {

void catch_crashes();

}  // namespace ordo::runtime
