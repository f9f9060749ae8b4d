#include "runtime/execution.h"

#include <cxxabi.h>
#include <unistd.h>

#include <bitset>
#include <csignal>
#include <cstring>
#include <limits>

#include "runtime/crashes.h"
#include "runtime/library/library.h"
#include "runtime/memory.h"
#include "runtime/recorder.h"
#include "runtime/snapshots.h"
#include "runtime/time.h"

ordo::abi::Frame* __ordo_frame = nullptr;

namespace ordo::runtime {

namespace fiber = boost::context::detail;
using engine::Action;
using engine::Operation;

Execution run;

namespace {

constexpr std::array<engine::Time, engine::max_threads> start_clock{};

fiber::fcontext_t search_context = nullptr;
ExceptionState* exception_state = nullptr;
int* error_number = nullptr;
std::bitset<engine::max_threads> opened_regions;
Snapshots snapshots;
bool wants_snapshot = false;

// Whoever jumps passes the place where its own context is to be kept.
void arrive(fiber::transfer_t from) { *static_cast<fiber::fcontext_t*>(from.data) = from.fctx; }

void park() {
  run.current->frame = __ordo_frame;
  run.current->exceptions = *exception_state;
}

void resume(Thread& thread, fiber::fcontext_t& own) {
  run.current = &thread;
  run.changed_threads |= thread.bit();
  run.accessor.thread = thread.id;
  __ordo_frame = thread.frame;
  *exception_state = thread.exceptions;
  arrive(fiber::jump_fcontext(thread.context, static_cast<void*>(&own)));
}

[[noreturn]] void leave() {
  run.in_model = false;
  park();
  fiber::jump_fcontext(search_context, static_cast<void*>(&run.current->context));
  __builtin_unreachable();
}

// The stack can be copied only while it is not in use. This returns again for each execution that begins here.
[[gnu::noinline]] void offer_snapshot() {
  if (run.recorder != nullptr || !run.shadow->can_mark() || !run.engine->mark()) return snapshots.put_off();
  wants_snapshot = true;
  park();
  arrive(fiber::jump_fcontext(search_context, static_cast<void*>(&run.current->context)));
}

void run_handlers(HostVector<Callback>& handlers) {
  while (!handlers.empty()) {
    const Callback handler = handlers.back();
    handlers.pop_back();
    handler.function(handler.argument);
  }
}

[[noreturn]] void finish(bool exits_process) {
  run.current->finished = true;
  begin_rest(0);
  Operation operation{.action = Action::finish, .operand = exits_process};
  run.symmetry.before_operation(run.current->id, operation, nullptr);
  if (run.recorder != nullptr) run.recorder->note("finish");
  perform(operation);
  __builtin_unreachable();
}

void thread_main(fiber::transfer_t from) {
  arrive(from);
  Thread& thread = *run.current;
  run.in_model = true;
  *error_number = 0;
  clear_argument_labels();
  if (run.recorder != nullptr && thread.id != 0) run.recorder->note("start");
  try {
    thread.result = thread.entry(thread.argument);
  } catch (const ThreadExit& exit) {
    thread.result = exit.result;
  }
  __ordo_frame = nullptr;
  run_handlers(thread.exit_handlers);
  end_thread_locals(thread);
  thread.returned = true;
  finish(false);
}

Thread& create(ThreadId id, void* (*entry)(void*), void* argument) {
  if (!opened_regions[id]) open_region(id);
  opened_regions[id] = true;
  Thread& thread = run.threads[id];
  thread.id = id;
  thread.finished = thread.returned = thread.detached = thread.backing_off = false;
  thread.context = fiber::make_fcontext(pointer_to(stack_top(id)), stack_size, thread_main);
  thread.must_sleep_in = 0;
  thread.rests_since = std::numeric_limits<engine::Time>::max();
  thread.rests_on = 0;
  thread.frame = nullptr;
  thread.exceptions = {};
  thread.entry = entry;
  thread.argument = argument;
  thread.heap_end = stack_top(id);
  thread.blocks.clear();
  thread.thread_locals.clear();
  thread.exit_handlers.clear();
  thread.locks.clear();
  thread.consumed.clear();
  thread.elapsed.clear();
  thread.last_reading = thread.overshoot = 0;
  thread.random_state = id;
  thread.loops.reset();
  thread.touches.reset(id);
  run.live.push_back(&thread);
  run.changed_threads |= thread.bit();
  return thread;
}

void* run_main(void*) {
  const std::vector<std::string>& given = run.options->arguments;
  auto* arguments = static_cast<char**>(alloca((given.size() + 2) * sizeof(char*)));
  // A program may change its arguments, so they are on its stack.
  for (std::size_t i = 0; i <= given.size(); ++i) {
    const char* text = i == 0 ? "model" : given[i - 1].c_str();
    const std::size_t size = std::strlen(text) + 1;
    arguments[i] = static_cast<char*>(std::memcpy(alloca(size), text, size));
  }
  arguments[given.size() + 1] = nullptr;
  for (const auto& [priority, constructor] : run.image->constructors()) constructor();
  exit_process(run.image->main()(static_cast<int>(given.size()) + 1, arguments, environ), true);
}

void start_afresh() {
  reset_streams();
  run.accessor = {.clock = start_clock.data()};
  run.near_gaps = false;
  run.rounds_left = max_rounds;
  run.live_blocks = 0;
  run.foreign_access = {};
  run.output.clear();
  run.plain_output.clear();
  run.exit_handlers.clear();
  run.key_destructors.clear();
  run.shared_exceptions.clear();
  run.visits.clear();
  run.labels.reset();
  run.symmetry.reset();
  run.live.clear();
  run.current = &create(0, run_main, nullptr);
}

}  // namespace

void install(const Image& image, Shadow& shadow, Sites& sites) {
  reserve_regions();
  run.image = &image;
  run.shadow = &shadow;
  run.sites = &sites;
  run.checked_begin = image.data_begin();
  exception_state = reinterpret_cast<ExceptionState*>(__cxxabiv1::__cxa_get_globals());
  error_number = &errno;
  catch_crashes();
}

void execute(engine::Engine& engine) {
  run.engine = &engine;
  run.finding.reset();
  if (!snapshots.go_back(engine.marks())) start_afresh();

  const ExceptionState own = *exception_state;
  for (resume(*run.current, search_context); std::exchange(wants_snapshot, false);) {
    snapshots.take();
    resume(*run.current, search_context);
  }
  *exception_state = own;
}

void trap_in(Thread& thread) {
  fiber::ontop_fcontext(thread.context, nullptr, [](fiber::transfer_t from) -> fiber::transfer_t {
    std::raise(SIGTRAP);
    return fiber::jump_fcontext(from.fctx, nullptr);
  });
}

const engine::Step& perform(Operation& operation, Address atomic) {
  Thread& thread = *run.current;
  if (thread.loops.active() && thread.loops.before_operation(operation) == LoopWatch::Repeat::watching_clock) {
    jump_clock();
  }
  if (const std::uint16_t length = operation.cycle.length; length != 0) [[unlikely]]
    operation.cycle.tail = thread.touches.leave_out_cycle(thread.loops.operations() - length);
  if (thread.loops.take_gap() || (operation.weak && thread.loops.active()))
    operation.gap = gap_before(thread.loops.operations(), atomic);
  const int own_error = *error_number;
  const std::uint64_t own_dependencies = __ordo_dependencies;
  run.in_model = false;
  if (snapshots.is_due()) [[unlikely]]
    offer_snapshot();
  const engine::Step* step = run.step = run.engine->step(thread.id, operation);
  if (step == nullptr) [[unlikely]]
    leave();
  run.accessor.clock = step->clock;
  run.near_gaps = step->near_gaps && run.gaps != nullptr;
  run.open_gaps.reset();
  if (step->thread != thread.id) {
    park();
    resume(run.threads[step->thread], thread.context);
    step = run.step;
  }
  run.in_model = true;
  *error_number = own_error;
  __ordo_result = __ordo_dependencies = own_dependencies;
  thread.loops.after_operation(operation, *step);
  if (thread.loops.active() && (operation.action == Action::load || operation.action == Action::update))
    thread.touches.note_read(thread.loops.operations(), operation, step->value);
  return *step;
}

Thread& spawn(void* (*entry)(void*), void* argument, std::uint64_t likeness) {
  const ThreadId twin = run.symmetry.twin_for(likeness);
  Operation operation{.action = Action::spawn, .follows = twin};
  run.symmetry.before_operation(run.current->id, operation, nullptr);
  const engine::Time time = run.accessor.clock[run.current->id];
  Thread& child = create(perform(operation).value, entry, argument);
  run.symmetry.note_spawn(child.id, twin, likeness);
  run.current->loops.note_effect();
  if (run.recorder != nullptr) run.recorder->note_thread("spawn", child.id, time);
  return child;
}

void exit_process(int status, bool with_handlers) {
  if (status != 0) {
    const HostScope host;
    fail(FailureKind::crash, "the program exits with status ", std::to_string(status));
  }
  if (with_handlers) {
    run_handlers(run.current->exit_handlers);
    run_handlers(run.exit_handlers);
    for (const auto& [priority, destructor] : run.image->destructors()) destructor();
  }
  finish(true);
}

std::vector<const abi::Site*> user_frames(const abi::Frame* frame, const abi::Site* site) {
  constexpr std::size_t max_frames = 32;
  std::vector<const abi::Site*> frames;
  if (site != nullptr && site->has_frame && frame != nullptr) frame = frame->parent;
  for (;; site = frame->site, frame = frame->parent) {
    for (; site != nullptr; site = site->caller()) frames.push_back(site);
    if (frame == nullptr || frames.size() >= max_frames) return frames;
  }
}

void stop(Finding finding, const abi::Site* site) {
  run.in_model = false;
  finding.thread = run.current->id;
  finding.frames = user_frames(__ordo_frame, site);
  run.finding = std::move(finding);
  if (run.trap_at_failure) std::raise(SIGTRAP);
  leave();
}

void fail(FailureKind kind, std::string_view message, std::string_view more, Address address) {
  run.in_model = false;
  stop({.kind = kind, .message = std::string(message).append(more), .address = address});
}

void refuse(std::string_view what, std::string_view more) {
  run.in_model = false;
  stop({.verdict = Verdict::error, .message = std::string("cannot model ").append(what).append(more)});
}

void note_fixed_input(std::string_view name) {
  const HostScope host;
  run.fixed_inputs.insert(name);
}

}  // namespace ordo::runtime
