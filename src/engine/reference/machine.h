// One thread of a `Program`, as the operations that it asks for. It knows nothing of the memory model.
#pragma once

#include <optional>

#include "engine/operation.h"
#include "engine/reference/program.h"

namespace ordo::reference {

class Machine {
 public:
  explicit Machine(const std::vector<Instruction>& code) : code_(&code) { skip(); }

  bool done() const { return next_ >= code_->size(); }
  // The next instruction, if it is a plain access; `advance` passes it.
  const Instruction* plain_access() const;
  engine::Operation operation() const;

  // Completes the operation. `source` names the write that it read. Returns the length of the round that has just
  // brought a loop back to its start, or 0.
  int advance(engine::Value read = 0, bool wrote = false, const std::string& source = "");

  // Names the write that the next operation may make.
  std::string place() const { return std::to_string(next_) + std::string(phase_, '+'); }
  const std::string& history() const { return history_; }

 private:
  void skip();

  const std::vector<Instruction>* code_;
  std::size_t next_ = 0;
  int phase_ = 0;  // Within a loop's round.
  engine::Value last_ = 0;
  engine::Value marked_ = 0;  // By mutex: what it held when this thread locked it.
  std::string history_;
  std::size_t history_before_round_ = 0;
};

}  // namespace ordo::reference
