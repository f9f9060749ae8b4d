#include "runtime/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "runtime/execution.h"

namespace ordo::runtime {

namespace {

using Entries = std::vector<Entry>;

bool touches(const Entry& entry, Address address) {
  return entry.address != 0 && address - entry.address < std::max<std::size_t>(entry.size, 1);
}

std::string place(const Entry& entry) {
  if (entry.event.frames.empty()) return thread_name(entry.event.thread);
  const Position& position = entry.event.frames.front().position;
  return fmt::format("{}:{}", std::filesystem::path(position.file).filename().string(), position.line);
}

int find_last(const Entries& entries, int before, auto test) {
  while (--before >= 0 && !test(entries[before])) {
  }
  return before;
}

// Plain accesses matter if they are at fault, or if their variable is used by several threads. So do the library's own
// atomics.
void drop_unimportant(Entries& entries, Address focus) {
  std::map<Address, std::set<int>> users;
  for (const Entry& entry : entries) {
    users[entry.address].insert(entry.event.thread);
  }
  const bool about_memory = focus != 0;
  std::erase_if(entries, [&](const Entry& entry) {
    if (entry.event.culprit) return false;
    if (!entry.plain)
      return entry.event.order && entry.event.note.starts_with("in ") && users[entry.address].size() < 2;
    if (entry.event.action == "allocate" && on_stack(entry.address)) return true;
    if (about_memory) return !touches(entry, focus);
    const bool is_pointer = entry.event.read.starts_with("&") || entry.event.read == "(a pointer)";
    return users[entry.address].size() < 2 || entry.event.variable.empty() || is_pointer;
  });
}

// A place on the heap has a name only where the source reaches it through a member; one such name serves all.
void share_names(Entries& entries) {
  std::map<Address, std::string> names;
  const auto is_access = [](const Entry& entry) {
    return entry.event.action != "allocate" && entry.event.action != "free";
  };
  for (const Entry& entry : entries) {
    if (is_access(entry) && !entry.event.variable.starts_with("heap#")) names[entry.address] = entry.event.variable;
  }
  for (Entry& entry : entries) {
    if (is_access(entry) && entry.event.variable.starts_with("heap#") && names.contains(entry.address)) {
      entry.event.variable = names[entry.address];
    }
  }
}

void link(Entries& entries) {
  std::map<std::pair<int, engine::Time>, int> writes;
  std::map<int, int> spawns, finishes;
  for (int i = 0; i < std::ssize(entries); ++i) {
    Entry& entry = entries[i];
    TraceEvent& event = entry.event;
    if (entry.source) {
      const auto found = writes.find({entry.source->thread, entry.source->time});
      const Entry* write = found == writes.end() ? nullptr : &entries[found->second];
      if (write != nullptr && event.order) event.reads_from = found->second;
      const bool synchronizes =
          write != nullptr && write->event.thread != event.thread &&
          (event.order ? acquires(*event.order) && releases(write->event.order.value_or(Order::relaxed))
                       : write->event.action == "unlock" || write->event.action == "notify");
      if (synchronizes) event.synchronizes_with = found->second;
    }
    if (entry.written_at != 0) writes[{event.thread, entry.written_at}] = i;
    if (event.action == "spawn") spawns[*entry.other_thread] = i;
    if (event.action == "finish") finishes[event.thread] = i;
    if (event.action == "start" && spawns.contains(event.thread)) event.synchronizes_with = spawns[event.thread];
    if (event.action == "join" && entry.other_thread && finishes.contains(*entry.other_thread)) {
      event.synchronizes_with = finishes[*entry.other_thread];
    }
  }
}

// The place where the later thread heard from the earlier one without being ordered after it.
std::optional<std::string> missing_edge(const Entries& entries, int earlier, int later) {
  for (int i = later - 1; i > earlier; --i) {
    const TraceEvent& read = entries[i].event;
    if (read.thread != entries[later].event.thread || !read.reads_from || *read.reads_from < earlier) continue;
    const Entry& write = entries[*read.reads_from];
    if (write.event.thread != entries[earlier].event.thread || !write.event.order) continue;
    const auto fence_between = [&](int from, int to, int thread, auto strong_enough) {
      return std::any_of(entries.begin() + from, entries.begin() + to, [&](const Entry& entry) {
        return entry.event.thread == thread && entry.event.action == "fence" && strong_enough(*entry.event.order);
      });
    };
    const bool published =
        releases(*write.event.order) || fence_between(earlier, *read.reads_from, write.event.thread, releases);
    const bool acquired = acquires(*read.order) || fence_between(i, later, read.thread, acquires);
    const std::string store =
        fmt::format("the {} {} at {}", name(*write.event.order), write.event.action, place(write));
    const std::string load = fmt::format("the {} {} at {}", name(*read.order), read.action, place(entries[i]));
    if (!published && !acquired)
      return fmt::format("nothing orders the two: try release for {} and acquire for {}", store, load);
    if (!published) return fmt::format("{} publishes nothing; try release", store);
    if (!acquired && read.order != Order::consume) return fmt::format("{} acquires nothing; try acquire", load);
  }
  return std::nullopt;
}

void mark_stuck_threads(Recorder& recorder, Entries& entries, Failure& failure) {
  int rank = -1;
  for (const Thread* thread : run.live) {
    std::optional<Entry> entry = thread->finished ? std::nullopt : recorder.take_unfinished(thread->id);
    if (!entry) continue;
    const bool spins = failure.kind == FailureKind::livelock && thread->loops.active() && entry->event.action != "join";
    entry->event.note = spins ? "repeats for ever" : "waits for ever";
    entry->event.culprit = true;
    if (const int own = spins + (entry->event.action != "join"); own > rank) {
      rank = own;
      failure.frames = entry->event.frames;
      const std::string object = entry->event.variable.empty() ? "" : fmt::format(" on `{}`", entry->event.variable);
      failure.message = failure.kind == FailureKind::livelock
                            ? fmt::format("livelock: {} spins for ever{}", thread_name(thread->id), object)
                            : fmt::format("deadlock: {} waits for ever{}", thread_name(thread->id), object);
    }
    entries.push_back(std::move(*entry));
  }
}

void mark_accesses_at_fault(Recorder& recorder, Entries& entries, Failure& failure) {
  const Finding& finding = *run.finding;
  if (finding.conflict) {
    if (std::optional<Entry> entry = recorder.take_unfinished(finding.thread)) entries.push_back(std::move(*entry));
  }
  const int size = static_cast<int>(entries.size());
  const auto at_fault = [&](const Entry& entry) { return touches(entry, finding.address); };
  const int last = find_last(entries, size, [&](const Entry& entry) {
    return at_fault(entry) && (finding.kind != FailureKind::leak || entry.event.action == "allocate");
  });
  const auto is_other = [&](const Entry& entry) {
    if (!at_fault(entry)) return false;
    if (finding.kind == FailureKind::uninitialized) return entry.event.action == "allocate";
    if (finding.kind != FailureKind::data_race) return entry.event.action == "free";
    return entry.event.thread == finding.conflict->thread && entry.time <= finding.conflict->time &&
           (entry.writes || !finding.conflict->wrote);
  };
  int other = find_last(entries, std::max(last, 0), is_other);
  // The other access may be an atomic one that its thread has not got to complete.
  if (std::optional<Entry> entry =
          finding.kind == FailureKind::data_race ? recorder.take_unfinished(finding.conflict->thread) : std::nullopt;
      entry && last >= 0 && is_other(*entry)) {
    entries[last].event.culprit = true;
    entries.insert(entries.begin() + (other = last), std::move(*entry));
  } else if (last >= 0) {
    entries[last].event.culprit = true;
  }
  if (other >= 0) entries[other].event.culprit = true;

  std::string name = recorder.name_of(finding.address, nullptr);
  for (const Entry& entry : entries) {
    const bool named = entry.site != nullptr && *entry.site->variable() != 0 && entry.event.action != "free" &&
                       entry.event.action != "allocate";
    if (entry.event.culprit && named) name = entry.event.variable;
  }
  std::string object = name.empty() ? "a temporary" : "`" + name + "`";
  const int allocation =
      find_last(entries, size, [&](const Entry& entry) { return at_fault(entry) && entry.event.action == "allocate"; });
  if (name.starts_with("heap#") && allocation >= 0) {
    object = fmt::format("memory allocated at {} ({})", place(entries[allocation]), name);
  }
  if (finding.kind == FailureKind::data_race) failure.message = "data race on " + object;
  if (finding.kind == FailureKind::double_free) failure.message = object + " is freed twice";
  if (finding.kind == FailureKind::uninitialized)
    failure.message = "atomic read of " + object + ", which was never written";
  if (finding.kind == FailureKind::use_after_free) {
    failure.message =
        "use of " + object + (on_stack(finding.address) ? " after it went out of scope" : " after it was freed");
  }
}

}  // namespace

Failure explain(Recorder& recorder, FailureKind kind) {
  Failure failure;
  failure.kind = kind;
  failure.output = run.output;
  Entries entries = recorder.take_entries();
  const Address focus = run.finding ? run.finding->address : 0;
  if (run.finding) {
    failure.message = run.finding->message;
    failure.detail = run.finding->detail;
    failure.frames = frames_of(run.finding->frames);
    if (focus != 0) mark_accesses_at_fault(recorder, entries, failure);
  } else {
    mark_stuck_threads(recorder, entries, failure);
  }
  drop_unimportant(entries, focus);
  share_names(entries);
  link(entries);

  const auto is_culprit = [](const Entry& entry) { return entry.event.culprit; };
  const int later = find_last(entries, static_cast<int>(entries.size()), is_culprit);
  const int earlier = find_last(entries, std::max(later, 0), is_culprit);
  if (kind == FailureKind::data_race && earlier >= 0) {
    if (std::optional<std::string> note = missing_edge(entries, earlier, later))
      failure.notes.push_back(std::move(*note));
  }
  if (failure.frames.empty() && earlier >= 0) failure.frames = entries[earlier].event.frames;

  for (const Thread* thread : run.live) {
    while (failure.threads.size() <= thread->id) failure.threads.push_back(thread_name(failure.threads.size()));
  }
  for (Entry& entry : entries) failure.trace.push_back(std::move(entry.event));
  return failure;
}

}  // namespace ordo::runtime
