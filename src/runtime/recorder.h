// Writes down a failing execution as it is replayed, with names and values in words. A search has no recorder.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/image.h"
#include "runtime/shadow.h"
#include "runtime/sites.h"

namespace ordo::runtime {

struct Entry {
  TraceEvent event;  // Without its links to others.
  Address address = 0;
  std::size_t size = 0;
  engine::Time time = 0;  // The thread's clock entry before it.
  bool plain = false;
  bool writes = false;
  bool in_library = false;
  std::optional<engine::WriteId> source;
  engine::Time written_at = 0;  // The time in its `WriteId`.
  std::optional<ThreadId> other_thread;
  const abi::Site* site = nullptr;
};

class Recorder {
 public:
  // Every access to `focus` is recorded, and of other plain accesses the first few thousand in the user's code.
  Recorder(const Image& image, Address focus);

  // A variable begins; on the heap, `site` is null.
  void note_variable(Address address, std::size_t size, const abi::Site* site);
  void note_access(Shadow::Kind kind, Address address, std::size_t size, const abi::Site* site);
  void note_at(const char* action, Address address);
  void note(const char* action, std::optional<int> value = {});
  void note_thread(const char* action, ThreadId other, engine::Time time);
  // Says something of the last event.
  void remark(const char* note);
  void announce(const engine::Operation& operation, const char* action, Address address, std::size_t size);
  void announce_join(ThreadId other);
  void complete(const engine::Operation& operation, const engine::Step& step);

  // Ends the recording.
  std::vector<Entry> take_entries();
  // The operation that the thread announced and that was never completed.
  std::optional<Entry> take_unfinished(ThreadId thread);
  std::string name_of(Address address, const abi::Site* site) const;

 private:
  struct Variable {
    std::size_t size;
    std::string name;
    std::size_t stride;
  };

  Entry make_entry(const char* action, Address address, std::size_t size, const abi::Site* site);
  const std::pair<const Address, Variable>* variable_at(Address address) const;
  std::string format(engine::Value value, std::size_t size) const;
  std::string format_memory(const char* bytes, std::size_t size) const;
  void settle_write();

  Address focus_;
  std::map<Address, Variable> variables_;
  std::vector<Entry> entries_;
  std::map<ThreadId, Entry> announced_;
  std::optional<std::size_t> unsettled_;  // A plain write whose value is not yet in memory.
  int heap_blocks_ = 0;
  int plain_entries_ = 0;
};

std::string thread_name(ThreadId thread);
std::vector<Frame> frames_of(const std::vector<const abi::Site*>& sites);

}  // namespace ordo::runtime
