// RC11's seq_cst axiom (Lahav, Vafeiadis, Kang, Hur, Dreyer, PLDI 2017): psc is acyclic, where
//
//   scb = po | po(≠loc);hb;po(≠loc) | hb(=loc) | mo | rb
//   psc = ([SC] | [Fsc];hb?);scb;([SC] | hb?;[Fsc])  |  [Fsc];(hb | hb;eco;hb);[Fsc]
//
// psc orders each thread's seq_cst events as the program does, so a set of predecessors is a vector clock. The edges
// that follow from po and hb alone are kept from one check to the next, for as long as their event is.
#pragma once

#include <utility>
#include <vector>

#include "engine/exhaustive/graph.h"

namespace ordo::engine {

class SeqCstAxiom {
 public:
  bool holds(const Graph& graph);

 private:
  enum Row { fences, fixed, varying, reaching, rows };
  struct Marks {
    std::uint64_t version = 0;        // Of the graph up to here.
    Time fence = 0;                   // The thread's latest seq_cst fence.
    Time seq_cst = 0;                 // Its latest seq_cst event.
    Time departed = 0;                // Its latest seq_cst event that an event on another location follows.
    EventId elsewhere = no_event;     // Its latest earlier event on another location.
    EventId earlier_here = no_event;  // Its previous access to this location,
    Time seq_cst_here = 0;            // and its latest seq_cst one.
  };

  Clock row(EventId id, Row which) { return {&clocks_[((id + 2) * rows + which) * words_], words_}; }
  void forget_changed(const Graph& graph);
  void add_program_edges(const Graph& graph, EventId id);
  void add_location_edges(const Graph& graph, int location, EventId first_new);
  void add_same_location_edges(const Graph& graph, EventId read);
  void add_fence_edges(const Graph& graph);
  bool acyclic(const Graph& graph);

  int words_ = 0;
  bool any_fence_ = false;  // In any graph so far.
  std::vector<ClockWord> clocks_;
  std::vector<Marks> marks_;
  std::vector<std::pair<int, EventId>> locations_;  // Those in use, each with its first access.
  std::vector<bool> in_use_;                        // By location.
  std::vector<EventId> readers_;
  std::array<EventId, max_threads> newest_{};  // Each thread's last access to the location at hand.
};

}  // namespace ordo::engine
