#include "engine/exhaustive/branches.h"

#include <algorithm>

#include "engine/mix.h"

namespace ordo::engine {

void Branches::push(const Branch& branch) {
  Node node{0, node_.depth + 1, node_.share *= 0.5F};
  if (shards_ > 1 && node.depth <= shard_depth) {
    const std::uint64_t how = branch.choice << 4 | static_cast<unsigned>(branch.type) << 1 | branch.spurious;
    node.name = mix(mix(node_.name + 1, branch.at), how) >> 8;
    if (node.depth == shard_depth && !owns(node)) return;
  }
  stack_.push_back({branch, node});
}

void Branches::save(const Graph& graph, EventId from) {
  for (EventId id = from; id < graph.size(); ++id) saved_.push_back(graph[id]);
  stack_.push_back({{.type = Branch::Type::restore, .at = from, .choice = unsigned(graph.size() - from)}, {}});
}

std::optional<Branch> Branches::pop(Graph& graph, Decision& event, Decision& after) {
  // The trail is the graph followed by `tail_`. Clocks are computed again only for what the branch keeps.
  tail_.clear();
  for (; !stack_.empty() && stack_.back().branch.type == Branch::Type::restore; stack_.pop_back()) {
    const Branch& restore = stack_.back().branch;
    graph.truncate(restore.at);
    tail_.resize(restore.at - graph.size());
    tail_.insert(tail_.end(), saved_.end() - restore.choice, saved_.end());
    saved_.resize(saved_.size() - restore.choice);
  }
  if (stack_.empty()) return std::nullopt;
  const Branch branch = stack_.back().branch;
  node_ = stack_.back().node;
  stack_.pop_back();

  const EventId held = graph.size();
  const auto trail = [&](EventId id) -> const Decision& {
    if (id < held) return graph[id];
    return tail_[id - held];
  };
  event = trail(branch.at);
  if (branch.type == Branch::Type::place) after = trail(branch.at + 1);
  const EventId size = branch.at + (branch.type == Branch::Type::revisit);
  graph.truncate(size);
  for (EventId id = held; id < size; ++id) graph.append(tail_[id - held]);
  return branch;
}

const Branch* Branches::sibling(EventId at) const {
  if (stack_.empty()) return nullptr;
  const Branch& branch = stack_.back().branch;
  return branch.at == at && branch.type <= Branch::Type::wait ? &branch : nullptr;
}

void Branches::cancel_after(EventId at) {
  while (!stack_.empty() && stack_.back().branch.type != Branch::Type::restore && stack_.back().branch.at > at) {
    node_.share += stack_.back().node.share;
    stack_.pop_back();
  }
}

bool Branches::can_split() const {
  return std::ranges::count_if(stack_, [](const Entry& entry) { return entry.branch.type != Branch::Type::restore; }) >
         1;
}

void Branches::keep_part(int part) {
  int turn = 0;
  std::erase_if(stack_,
                [&](const Entry& entry) { return entry.branch.type != Branch::Type::restore && turn++ % 2 != part; });
}

double Branches::share_left() const {
  double share = 0;
  for (const Entry& entry : stack_) share += entry.branch.type == Branch::Type::restore ? 0 : entry.node.share;
  return share;
}

}  // namespace ordo::engine
