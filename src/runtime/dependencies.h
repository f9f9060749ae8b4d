// The runtime's half of following dependencies from consume reads; instrument/pass/dependencies.cpp has the other.
// A label is a set of the thread's consume reads, one bit for each.
#pragma once

#include "runtime/layout.h"

extern "C" std::uint64_t __ordo_dependencies;
extern "C" std::uint64_t __ordo_result;

namespace ordo::runtime {

// A thread's entry function gets no labels from whoever made the last call.
void clear_argument_labels();

// The labels of values in memory. A dependency passes through memory only within one thread.
class Labels {
 public:
  void reset();
  std::uint64_t at(ThreadId thread, Address address, std::size_t size) const;
  void set(ThreadId thread, Address address, std::size_t size, std::uint64_t label);
  void copy(ThreadId thread, Address to, Address from, std::size_t size, std::uint64_t extra);

 private:
  struct Span {
    Address begin;
    Address end;
    std::uint64_t label;
    ThreadId thread;
  };

  HostVector<Span> spans_;
};

}  // namespace ordo::runtime
