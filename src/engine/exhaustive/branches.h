// The branches of the search that are still to be explored, as a stack, with what it takes to get back to each.
// Memory is bounded by the depth of the search, however many executions there are.
#pragma once

#include <optional>
#include <vector>

#include "engine/exhaustive/graph.h"

namespace ordo::engine {

// Another way to add event `at` of the trail.
struct Branch {
  enum class Type : std::uint8_t {
    forward,  // With another `choice`.
    wait,     // As a wait, where it is a read.
    revisit,  // It is a write, and revisits event `choice`.
    place,    // It is a write that has revisited the event after it, and takes place `choice`.
    restore,  // No branch: the trail from `at` on was rewritten, and its last `choice` saved events go back.
  };

  Type type = Type::forward;
  bool spurious = false;
  bool in_vain = false;  // Of a wait.
  EventId at = 0;
  std::uint32_t choice = 0;
};

class Branches {
 public:
  Branches(int shard, int shards) : shard_(shard), shards_(shards) {}

  void push(const Branch& branch);
  // Remembers the trail from `from` on, which the caller is about to rewrite.
  void save(const Graph& graph, EventId from);
  // Takes the next branch and cuts `graph` back to just before it. `event` becomes the event that was there, and
  // `after` the one behind it, for a `place`. A `revisit` keeps its write in the graph.
  std::optional<Branch> pop(Graph& graph, Decision& event, Decision& after);
  // The next branch, if it is another way to add event `at` of the present trail.
  const Branch* sibling(EventId at) const;
  // Forgets the branches at events after `at`.
  void cancel_after(EventId at);

  // Whether this shard counts the present execution.
  bool owns_execution() const { return node_.depth >= shard_depth || owns(node_); }
  bool can_split() const;
  // Keeps one of two disjoint parts of the branches.
  void keep_part(int part);
  // An estimate of the share of the whole search that is on the stack.
  double share_left() const;

 private:
  // Shards all explore the executions that take fewer branches than this, and deal out the subtrees below.
  static constexpr int shard_depth = 3;

  struct Node {
    std::uint64_t name = 0;
    int depth = 0;
    float share = 1;
  };
  struct Entry {
    Branch branch;
    Node node;
  };

  bool owns(const Node& node) const { return node.name % shards_ == unsigned(shard_); }

  int shard_;
  int shards_;
  Node node_;
  std::vector<Entry> stack_;
  std::vector<Decision> saved_;
  std::vector<Decision> tail_;  // Restored events that the graph has yet to take.
};

}  // namespace ordo::engine
