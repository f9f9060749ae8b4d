#include "runtime/recorder.h"

#include <fmt/core.h>

#include <cstring>

#include "runtime/atomics.h"

namespace ordo::runtime {

namespace {

constexpr int max_plain_entries = 5000;

const char* name_of(Action action) {
  constexpr std::array names{"load", "store", "update", "fence"};
  return names[static_cast<int>(action)];
}

}  // namespace

std::string thread_name(ThreadId thread) { return thread == 0 ? "main" : fmt::format("thread {}", thread); }

std::vector<Frame> frames_of(const std::vector<const abi::Site*>& sites) {
  std::vector<Frame> frames;
  for (const abi::Site* site : sites) {
    const std::string function = site->function();
    frames.push_back({position_of(*site), function.starts_with("operator()") ? "a lambda" : function});
  }
  return frames;
}

Recorder::Recorder(const Image& image, Address focus) : focus_(focus) {
  for (const abi::Module& module : image.modules()) {
    for (const abi::Global& global : module.globals) {
      variables_[address_of(global.address)] = {global.size, global.site->variable(), global.site->stride};
    }
  }
}

const std::pair<const Address, Recorder::Variable>* Recorder::variable_at(Address address) const {
  auto found = variables_.upper_bound(address);
  if (found == variables_.begin()) return nullptr;
  --found;
  return address < found->first + std::max<std::size_t>(found->second.size, 1) ? &*found : nullptr;
}

std::string Recorder::name_of(Address address, const abi::Site* site) const {
  const std::string member = site ? site->variable() : "";
  const auto* found = variable_at(address);
  if (found == nullptr || found->second.name.empty()) return member;
  const auto& [start, variable] = *found;
  if (variable.stride != 0) {
    return fmt::format("{}[{}]{}{}", variable.name, (address - start) / variable.stride, member.empty() ? "" : ".",
                       member);
  }
  if (member.empty()) return address == start ? variable.name : fmt::format("{}+{}", variable.name, address - start);
  return variable.name.starts_with("heap#") || member == variable.name ? member : variable.name + "." + member;
}

std::string Recorder::format(Value value, std::size_t size) const {
  if (size > sizeof value) {
    std::string bytes(size, 0);
    write_value(bytes.data(), size, value);
    return format_memory(bytes.data(), size);
  }
  if (size == sizeof value && in_arena(value)) {
    const std::string name = name_of(value, nullptr);
    return name.empty() ? "(a pointer)" : "&" + name;
  }
  const int unused = 64 - 8 * static_cast<int>(size);
  if (value == fresh_word >> unused && size > 1) return "(uninitialized)";
  return size == 1 ? std::to_string(value) : std::to_string(static_cast<std::int64_t>(value << unused) >> unused);
}

std::string Recorder::format_memory(const char* bytes, std::size_t size) const {
  constexpr std::size_t longest = 32;
  if (size > longest || size == 0) return "";
  std::string text;
  for (std::size_t offset = 0; offset < size; offset += sizeof(Value)) {
    const std::size_t part = std::min(sizeof(Value), size - offset);
    text += (offset == 0 ? "" : ", ") + format(read_value(bytes + offset, part), part);
  }
  return size > sizeof(Value) ? "{" + text + "}" : text;
}

void Recorder::settle_write() {
  if (!unsettled_) return;
  Entry& entry = entries_[*std::exchange(unsettled_, std::nullopt)];
  entry.event.written = format_memory(pointer_to(entry.address), entry.size);
}

Entry Recorder::make_entry(const char* action, Address address, std::size_t size, const abi::Site* site) {
  settle_write();
  const std::vector<const abi::Site*> sites = user_frames(__ordo_frame, site);
  Entry entry;
  entry.event.thread = run.current->id;
  entry.event.frames = frames_of(sites);
  entry.event.action = action;
  entry.address = address;
  entry.size = size;
  entry.time = run.accessor.clock[run.current->id];
  entry.site = sites.empty() ? nullptr : sites.front();
  entry.in_library = entry.site == nullptr || *entry.site->callee() != 0;
  if (address != 0) entry.event.variable = name_of(address, entry.site);
  return entry;
}

void Recorder::note_variable(Address address, std::size_t size, const abi::Site* site) {
  const HostScope host;
  settle_write();
  if (const auto* overlapped = variable_at(address)) variables_.erase(overlapped->first);
  variables_.erase(variables_.lower_bound(address), variables_.lower_bound(address + size));
  const bool on_heap = !on_stack(address);
  variables_[address] = {size,
                         on_heap ? fmt::format("heap#{}", ++heap_blocks_)
                         : site  ? site->variable()
                                 : "",
                         site ? site->stride : 0};
  if (focus_ - address >= std::max<std::size_t>(size, 1)) return;
  Entry entry = make_entry("allocate", address, size, nullptr);
  entry.event.variable = variables_[address].name;
  if (!on_heap) entry.event.frames.clear();
  entry.plain = entry.writes = true;
  entries_.push_back(std::move(entry));
}

void Recorder::note_access(Shadow::Kind kind, Address address, std::size_t size, const abi::Site* site) {
  const HostScope host;
  settle_write();
  const bool in_focus = focus_ - address < std::max<std::size_t>(size, kind == Shadow::Kind::dead);
  const bool in_users_code = site != nullptr && *site->callee() == 0 && size != 0;
  if (!in_focus && (!in_users_code || ++plain_entries_ > max_plain_entries)) return;

  const bool reads = kind == Shadow::Kind::read;
  Entry entry = make_entry(reads ? "read" : kind == Shadow::Kind::write ? "write" : "free", address, size, site);
  entry.plain = true;
  entry.writes = !reads;
  if (reads) entry.event.read = format_memory(pointer_to(address), size);
  if (kind == Shadow::Kind::write) unsettled_ = entries_.size();
  if (const auto* variable = variable_at(address); variable != nullptr && kind == Shadow::Kind::dead) {
    entry.event.variable = variable->second.name;
    if (on_stack(address)) entry.event.note = "goes out of scope";
  }
  entries_.push_back(std::move(entry));
}

void Recorder::note_at(const char* action, Address address) {
  const HostScope host;
  entries_.push_back(make_entry(action, address, 0, nullptr));
}

void Recorder::note(const char* action, std::optional<int> value) {
  const HostScope host;
  entries_.push_back(make_entry(action, 0, 0, nullptr));
  if (value) entries_.back().event.read = std::to_string(*value);
}

void Recorder::note_thread(const char* action, ThreadId other, engine::Time time) {
  const HostScope host;
  announced_.erase(run.current->id);
  entries_.push_back(make_entry(action, 0, 0, nullptr));
  entries_.back().event.variable = thread_name(other);
  entries_.back().other_thread = other;
  entries_.back().time = time;
}

void Recorder::remark(const char* note) {
  const HostScope host;
  entries_.back().event.note = note;
}

void Recorder::announce_join(ThreadId other) {
  const HostScope host;
  (announced_[run.current->id] = make_entry("join", 0, 0, nullptr)).event.variable = thread_name(other);
}

void Recorder::announce(const Operation& operation, const char* action, Address address, std::size_t size) {
  const HostScope host;
  Entry entry = make_entry(action ? action : runtime::name_of(operation.action), address, size, nullptr);
  entry.writes = operation.action == Action::store;
  if (action == nullptr) entry.event.order = operation.order;
  if (action == nullptr && entry.writes) entry.event.written = format(operation.operand, size);
  if (action == nullptr && operation.site == 0 && entry.site != nullptr && entry.in_library) {
    entry.event.note = fmt::format("in {}", entry.site->callee());
    entry.event.variable = name_of(address, nullptr);
  }
  if (operation.site != 0 && address != 0) run.sites->name(*site_of(operation.site), entry.event.variable);
  announced_[run.current->id] = std::move(entry);
}

void Recorder::complete(const Operation& operation, const Step& step) {
  const HostScope host;
  Entry entry = std::move(announced_.extract(step.thread).mapped());
  entry.writes = step.wrote;
  if (step.wrote) entry.written_at = step.clock[step.thread];
  if (operation.action == Action::load || operation.action == Action::update) {
    entry.source = step.source;
    if (entry.event.order) entry.event.read = format(step.value, entry.size);
  }
  if (operation.action == Action::update && step.wrote && entry.event.order) {
    entry.event.written = format(operation.apply(step.value), entry.size);
  }
  if (operation.action == Action::update && !step.wrote && entry.event.action != "notify") {
    if (entry.event.order) entry.event.order = operation.failure_order;
    entry.event.note = operation.guard.accepts(step.value) ? "fails spuriously" : "fails";
  }
  if (step.wrote && !step.latest && entry.event.order) entry.event.note = "lands before a write shown above";
  entries_.push_back(std::move(entry));
}

std::vector<Entry> Recorder::take_entries() {
  // A write that was found at fault never took place.
  if (!run.finding || !run.finding->conflict) settle_write();
  return std::move(entries_);
}

std::optional<Entry> Recorder::take_unfinished(ThreadId thread) {
  auto node = announced_.extract(thread);
  if (node.empty()) return std::nullopt;
  return std::move(node.mapped());
}

}  // namespace ordo::runtime
