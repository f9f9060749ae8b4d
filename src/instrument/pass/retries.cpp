#include "instrument/pass/retries.h"

#include <llvm/IR/IntrinsicInst.h>

#include "instrument/abi.h"
#include "instrument/pass/hooks.h"

namespace ordo::pass {

namespace {

using Instructions = llvm::SmallPtrSet<const llvm::Value*, 8>;

// `early_loads` come before any write of the round.
bool is_invariant(const llvm::Loop& loop, const llvm::Value* value, const Instructions& early_loads) {
  if (loop.isLoopInvariant(value)) return true;
  const auto* instruction = llvm::cast<llvm::Instruction>(value);
  return (early_loads.contains(value) ||
          llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::BinaryOperator>(value)) &&
         llvm::all_of(instruction->operands(),
                      [&](const llvm::Value* operand) { return is_invariant(loop, operand, early_loads); });
}

// Returns whether any of them is plain.
bool mark_repeated_writes(const llvm::Loop& loop, bool plain_too) {
  Instructions early_loads;
  bool written = false;
  bool any_plain = false;
  llvm::BasicBlock* block = loop.getHeader();
  do {
    for (llvm::Instruction& instruction : *block) {
      if (llvm::isa<llvm::LoadInst>(instruction) && !written) early_loads.insert(&instruction);
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call)) continue;
      const llvm::StringRef hook = hook_name(*call);
      if (hook.empty()) return any_plain;
      written |= hook == "write";
      if ((hook != "store" && hook != "write") || !is_invariant(loop, call->getArgOperand(0), early_loads)) continue;
      llvm::IRBuilder<> builder(call);
      if (hook == "store") {
        call->setArgOperand(3, builder.CreateOr(call->getArgOperand(3), abi::repeated_flag));
      } else if (plain_too && llvm::isa<llvm::Constant>(call->getArgOperand(1))) {
        call_hook(builder, "will_repeat", {call->getArgOperand(0), call->getArgOperand(1)});
        any_plain = true;
      }
    }
    block = block->getSingleSuccessor();
  } while (block != nullptr && block->getSinglePredecessor() != nullptr);
  return any_plain;
}

bool is_unshared_load(const llvm::Value* value, const llvm::BasicBlock* preheader) {
  while (value->hasOneUse() && llvm::isa<llvm::TruncInst, llvm::IntToPtrInst, llvm::BitCastInst>(value)) {
    value = llvm::cast<llvm::Instruction>(value)->getOperand(0);
  }
  if (!value->hasOneUse() || hook_name(*value) != "load") return false;
  // No other operation may come between the load and the loop.
  for (const auto* next = llvm::cast<llvm::Instruction>(value); next != preheader->getTerminator();) {
    const llvm::BasicBlock* successor = next->getParent()->getSingleSuccessor();
    if (next->isTerminator() && (successor == nullptr || successor->getSinglePredecessor() == nullptr)) return false;
    next = next->isTerminator() ? &successor->front() : next->getNextNode();
    if (llvm::isa<llvm::CallBase>(next) && !llvm::isa<llvm::IntrinsicInst>(next) && !is_marker(*next)) return false;
  }
  return true;
}

}  // namespace

Retry find_retry(const llvm::Loop& loop) {
  const bool exchanges = llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(
        *block, [](const llvm::Instruction& instruction) { return hook_name(instruction) == "compare_exchange"; });
  });
  Retry retry{.possible = mark_repeated_writes(loop, exchanges)};
  const llvm::BasicBlock* preheader = loop.getLoopPreheader();
  if (!exchanges || preheader == nullptr) return retry;
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    if (is_unshared_load(phi.getIncomingValueForBlock(preheader), preheader)) retry = {true, &phi};
  }
  return retry;
}

}  // namespace ordo::pass
