#include "runtime/dependencies.h"

#include <algorithm>

std::uint64_t __ordo_dependencies = 0;
std::uint64_t __ordo_result = 0;
extern "C" {
std::uint64_t __ordo_arguments[ordo::abi::labelled_arguments];
}

namespace ordo::runtime {

void clear_argument_labels() { __ordo_dependencies = __ordo_arguments[0] = __ordo_arguments[1] = 0; }

void Labels::reset() { spans_.clear(); }

std::uint64_t Labels::at(ThreadId thread, Address address, std::size_t size) const {
  std::uint64_t label = 0;
  for (const Span& span : spans_) {
    if (span.thread == thread && span.begin < address + size && address < span.end) label |= span.label;
  }
  return label;
}

void Labels::set(ThreadId thread, Address address, std::size_t size, std::uint64_t label) {
  const Address end = address + size;
  for (std::size_t i = spans_.size(); i-- > 0;) {
    const Span old = spans_[i];
    if (old.begin >= end || address >= old.end) continue;
    spans_[i] = spans_.back();
    spans_.pop_back();
    if (old.begin < address) spans_.push_back({old.begin, address, old.label, old.thread});
    if (end < old.end) spans_.push_back({end, old.end, old.label, old.thread});
  }
  if (label != 0) spans_.push_back({address, end, label, thread});
}

void Labels::copy(ThreadId thread, Address to, Address from, std::size_t size, std::uint64_t extra) {
  HostVector<Span> copied;
  for (const Span& span : spans_) {
    const Address begin = std::max(span.begin, from);
    const Address end = std::min(span.end, from + size);
    if (span.thread == thread && begin < end)
      copied.push_back({begin - from + to, end - from + to, span.label, thread});
  }
  set(thread, to, size, extra);
  spans_.insert(spans_.end(), copied.begin(), copied.end());
}

}  // namespace ordo::runtime
