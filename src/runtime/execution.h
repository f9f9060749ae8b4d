// One run of a model under an engine: its threads, their turns, and how it ends. A process has one model.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>

#include "runtime/dependencies.h"
#include "runtime/image.h"
#include "runtime/rests.h"
#include "runtime/shadow.h"
#include "runtime/sites.h"
#include "runtime/symmetry.h"
#include "runtime/thread.h"

extern "C" ordo::abi::Frame* __ordo_frame;

namespace ordo::runtime {

class Recorder;

// Rounds of the user's loops in one execution; about a second's worth.
inline constexpr std::int64_t max_rounds = std::int64_t{1} << 26;

// Why the program itself ended an execution.
struct Finding {
  Verdict verdict = Verdict::failed;  // Or `error` for what cannot be modelled, or `incomplete` for a limit.
  FailureKind kind = FailureKind::crash;
  std::string message{};
  std::string detail{};
  Address address = 0;  // The memory at fault, if any.
  std::optional<Conflict> conflict{};
  bool needs_dependencies = false;
  ThreadId thread = 0;
  std::vector<const abi::Site*> frames{};
};

// What an execution has come to, beside its threads, its memory and its output. A snapshot has a copy.
struct ExecutionState {
  Thread* current = nullptr;
  std::pair<Address, const abi::Site*> foreign_access;  // The last outside the model's memory, which may fault.
  std::int64_t rounds_left = 0;
  std::size_t live_blocks = 0;
  HostVector<Callback> exit_handlers;
  HostVector<Callback> key_destructors;  // The argument is the key.
  HostVector<const void*> shared_exceptions;
  HostVector<Visit> visits;
  Labels labels;
  Symmetry symmetry;
  HostVector<Thread*> live;  // All threads so far, main first.
};

struct Execution : ExecutionState {
  // Set once for the model, or for the search.
  const Image* image = nullptr;
  Shadow* shadow = nullptr;
  Sites* sites = nullptr;
  const SearchOptions* options = nullptr;
  engine::Engine* engine = nullptr;
  Waits* waits = nullptr;
  Gaps* gaps = nullptr;          // Null unless the search is to prove something, and keeps no round.
  Recorder* recorder = nullptr;  // Only while a failure is being explained.
  bool trap_at_failure = false;
  Address checked_begin = 0;  // Accesses from here to the end of the arena are checked.
  std::set<std::string_view> fixed_inputs;
  bool used_conditions = false;  // In any execution so far.

  // Whether the code that runs is the model's, or a library's on its behalf.
  bool in_model = false;
  Accessor accessor;
  const engine::Step* step = nullptr;
  bool near_gaps = false;
  std::optional<std::span<const engine::Gap>> open_gaps;  // Of that step, once they are needed.
  std::optional<Finding> finding;
  std::string output;        // Standard output and error together.
  std::string plain_output;  // Standard output alone.
  std::array<Thread, engine::max_threads> threads;
  // One bit for each that may differ from the last snapshot, in more than `detached`.
  std::uint64_t changed_threads = 0;
};

extern Execution run;

// While one exists, the runtime may allocate as any program does.
class HostScope {
 public:
  HostScope() : in_model_(std::exchange(run.in_model, false)) {}
  ~HostScope() { run.in_model = in_model_; }
  HostScope(const HostScope&) = delete;
  HostScope& operator=(const HostScope&) = delete;

 private:
  bool in_model_;
};

// Prepares this process to run the model.
void install(const Image& image, Shadow& shadow, Sites& sites);
// Runs the model once, from the start or from the engine's last mark. Afterwards `run.finding` is set, or the engine
// says how the execution ended.
void execute(engine::Engine& engine);
// For a debugger: raises SIGTRAP on the stack of a thread that is stuck.
void trap_in(Thread& thread);

// The rest is for code that runs on the model's fibers.

// Announces the present thread's next operation, and returns once the engine has completed it.
const engine::Step& perform(engine::Operation& operation, Address atomic = 0);
// Threads with the same `likeness` do the same.
Thread& spawn(void* (*entry)(void*), void* argument, std::uint64_t likeness);
[[noreturn]] void exit_process(int status, bool run_handlers);
// Thrown by pthread_exit.
struct ThreadExit {
  void* result;
};

// The user's frames, innermost first. `site` is that of a plain access.
std::vector<const abi::Site*> user_frames(const abi::Frame* frame, const abi::Site* site = nullptr);
// The site of the call that the user's code made last, or null.
inline const abi::Site* current_site() {
  const abi::Frame* frame = __ordo_frame;
  while (frame != nullptr && frame->site == nullptr) frame = frame->parent;
  return frame ? frame->site : nullptr;
}

// Whether the user's code, and not the library's, made the call that is being modelled.
inline bool called_directly() {
  return __ordo_frame != nullptr && __ordo_frame->site != nullptr && __ordo_frame->site->role == abi::Role::direct_call;
}

// These end the execution. Their texts are built after `run.in_model` is cleared, so they take pieces.
[[noreturn]] void stop(Finding finding, const abi::Site* site = nullptr);
[[noreturn]] void fail(FailureKind kind, std::string_view message, std::string_view more = {}, Address address = 0);
[[noreturn]] void refuse(std::string_view what, std::string_view more = {});

void note_fixed_input(std::string_view name);

}  // namespace ordo::runtime
