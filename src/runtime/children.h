// Runs work in a child process, and in any that the child forks, and collects what each has to say.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ordo::runtime {

struct Answers {
  std::vector<std::string> messages;
  bool cut_short = false;  // By the deadline or an interrupt.
};

// `work` returns once in each process. `while_waiting` is called a few times a second, and once with true when the
// time is up; the processes then have a moment to answer. None is left when this returns.
Answers run_in_children(const std::function<std::string()>& work,
                        std::optional<std::chrono::steady_clock::time_point> deadline,
                        const std::function<void(bool time_is_up)>& while_waiting);

}  // namespace ordo::runtime
