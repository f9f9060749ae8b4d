// The facts and phrases that every format derives from a report.
#include "report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "report/source_text.h"

namespace ordo::report {
namespace {

std::string joined(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
  return text;
}

const ModelReport& worst_model(const Report& report) {
  return *std::max_element(report.models.begin(), report.models.end(), [](const ModelReport& a, const ModelReport& b) {
    return a.result.verdict < b.result.verdict;
  });
}

template <typename T, typename Key>
std::vector<T> union_of(const Report& report, std::vector<T> Result::* list, Key key) {
  std::map<std::decay_t<std::invoke_result_t<Key, const T&>>, T> items;
  for (const ModelReport& model : report.models) {
    for (const T& item : model.result.*list) items.emplace(key(item), item);
  }
  std::vector<T> sorted;
  for (auto& [unused, item] : items) sorted.push_back(std::move(item));
  return sorted;
}

}  // namespace

ModelReport overall(const Report& report) {
  ModelReport all = worst_model(report);
  Result& total = all.result;
  total.executions = total.abandoned = 0;
  total.seconds = 0;
  for (const ModelReport& model : report.models) {
    total.executions += model.result.executions;
    total.abandoned += model.result.abandoned;
    total.seconds += model.result.seconds;
  }
  total.outputs = union_of(report, &Result::outputs, std::identity());
  total.fixed_inputs = union_of(report, &Result::fixed_inputs, std::identity());
  total.sites = union_of(report, &Result::sites, [](const ReachedSite& reached) { return reached.site; });
  total.load_buffering = union_of(report, &Result::load_buffering,
                                  [](const LoadBufferingPair& pair) { return std::pair(pair.read, pair.write); });
  return all;
}

Verdict verdict(const Report& report) { return worst_model(report).result.verdict; }

int exit_code(const Report& report) {
  constexpr std::array codes{0, 0, 3, 1, 2};
  const Verdict worst = verdict(report);
  return report.objects && worst != Verdict::error ? 1 : codes[static_cast<int>(worst)];
}

std::string_view name(Verdict verdict) {
  constexpr std::array names{"verified", "passed", "incomplete", "failed", "error"};
  return names[static_cast<int>(verdict)];
}

std::string_view name(FailureKind kind) {
  constexpr std::array names{"data-race",   "assertion", "deadlock",      "livelock", "use-after-free",
                             "double-free", "leak",      "uninitialized", "crash"};
  return names[static_cast<int>(kind)];
}

std::string_view name(SiteOperation operation) {
  constexpr std::array names{"load", "store", "update", "exchange-success", "exchange-failure", "fence"};
  return names[static_cast<int>(operation)];
}

std::string operation_text(const TraceEvent& event) {
  std::string text = event.action;
  if (!event.variable.empty()) text += " " + event.variable;
  if (!event.read.empty() && !event.written.empty()) {
    text += fmt::format(" from {} to {}", event.read, event.written);
  } else if (!event.read.empty()) {
    text += " -> " + event.read;
  } else if (!event.written.empty()) {
    text += " = " + event.written;
  }
  return text;
}

std::string describe(const TraceEvent& event) {
  const std::string text = operation_text(event);
  std::vector<std::string> remarks;
  if (event.order) remarks.emplace_back(ordo::name(*event.order));
  if (event.reads_from && event.reads_from == event.synchronizes_with) {
    remarks.push_back(fmt::format("reads and synchronises with #{}", *event.reads_from + 1));
  } else {
    if (event.reads_from) remarks.push_back(fmt::format("reads #{}", *event.reads_from + 1));
    if (!event.reads_from && event.order && !event.read.empty()) remarks.emplace_back("reads the initial value");
    if (event.synchronizes_with) remarks.push_back(fmt::format("synchronises with #{}", *event.synchronizes_with + 1));
  }
  if (!event.note.empty()) remarks.push_back(event.note);
  return remarks.empty() ? text : fmt::format("{} ({})", text, joined(remarks));
}

std::string thread_name(const Failure& failure, int thread) {
  if (thread >= 0 && thread < std::ssize(failure.threads)) return failure.threads[thread];
  return fmt::format("thread {}", thread);
}

std::string load_buffering_message(const LoadBufferingPair& pair) {
  return fmt::format("load buffering: C++ and Arm let this read see the later write at {}, a case that RC11 leaves out",
                     display(pair.write));
}

std::string closing_line(const Result& result, const Method& method) {
  if (result.verdict == Verdict::error) return "error";
  const std::string executions = counted(result.executions, method.engine == "stress" ? "round" : "execution");
  std::string text(name(result.verdict));
  if (result.verdict == Verdict::verified) {
    text += ": " + executions;
  } else if (result.verdict == Verdict::failed) {
    if (result.failure) text += fmt::format(": {}", name(result.failure->kind));
  } else {
    text += ": no failure in " + executions;
  }
  if (!method.memory_model.empty()) text += " under " + method.memory_model;
  if (!method.scope.empty()) text += fmt::format(" ({})", method.scope);
  if (result.verdict == Verdict::passed || result.verdict == Verdict::incomplete) text += ", which proves nothing";
  if (!result.fixed_inputs.empty()) text += "; inputs that ordo fixed: " + joined(result.fixed_inputs);
  return text + fmt::format(" [{:.2f} s]", result.seconds);
}

std::vector<int> events_that_fit(const std::vector<TraceEvent>& trace, std::size_t limit) {
  std::set<int> kept;
  std::vector<int> queue;
  const auto keep = [&](int index) {
    if (kept.size() < limit && index >= 0 && index < std::ssize(trace) && kept.insert(index).second) {
      queue.push_back(index);
    }
  };
  const int last = static_cast<int>(trace.size()) - 1;
  for (int i = last; i >= 0; --i) {
    if (trace[i].culprit) keep(i);
  }
  // The release that should have followed an access, or the acquire that should have preceded it, is next to it.
  constexpr int neighbours = 2;
  for (const int culprit : std::vector(queue)) {
    for (const int step : {-1, 1}) {
      for (int i = culprit + step, found = 0; i >= 0 && i <= last && found < neighbours; i += step) {
        if (trace[i].thread != trace[culprit].thread) continue;
        keep(i);
        ++found;
      }
    }
  }
  std::map<int, int> ends;
  for (int i = 0; i <= last; ++i) ends[trace[i].thread] = i;
  for (const auto& [thread, end] : ends) keep(end);
  for (std::size_t i = 0; i < queue.size() && kept.size() < limit / 2; ++i) {
    const TraceEvent& event = trace[queue[i]];
    keep(event.reads_from.value_or(-1));
    keep(event.synchronizes_with.value_or(-1));
  }
  for (int i = last; i >= 0; --i) {
    keep(i);
    keep(trace[i].reads_from.value_or(-1));
  }
  return {kept.begin(), kept.end()};
}

void shorten(Failure& failure, std::size_t limit) {
  if (failure.trace.size() <= 2 * limit) return;
  std::map<int, int> places;
  for (const int index : events_that_fit(failure.trace, limit)) {
    // A read without its source would seem to read the initial value.
    std::optional<int> next = index;
    while (next && places.emplace(*next, 0).second) next = failure.trace[*next].reads_from;
  }
  std::vector<TraceEvent> kept;
  for (auto& [index, place] : places) {
    place = static_cast<int>(kept.size());
    kept.push_back(std::move(failure.trace[index]));
  }
  for (TraceEvent& event : kept) {
    for (std::optional<int>* link : {&event.reads_from, &event.synchronizes_with}) {
      if (*link) *link = places.contains(**link) ? std::optional(places[**link]) : std::nullopt;
    }
  }
  failure.notes.push_back(fmt::format("this is {} of the {}; the replay or --full-trace has the rest", kept.size(),
                                      counted(failure.trace.size(), "event")));
  failure.trace = std::move(kept);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

}  // namespace ordo::report
