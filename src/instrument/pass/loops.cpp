// A loop's state is what it carries from round to round in registers; the runtime adds what is in memory.
// A value that only decides how long to pause is left out, which makes a back-off loop a wait.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "instrument/abi.h"
#include "instrument/opaque.h"
#include "instrument/pass/hooks.h"
#include "instrument/pass/retries.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

bool is_sleep(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee != nullptr && llvm::is_contained({"__ordo_sleep", "usleep", "sleep"}, callee->getName());
}

// The instructions that the function's effects depend on, by data or by control.
class Relevance {
 public:
  Relevance(llvm::Function& function, const llvm::PostDominatorTree& post_dominators) {
    for (llvm::BasicBlock& block : function) {
      const llvm::DomTreeNode* node = post_dominators.getNode(&block);
      for (llvm::BasicBlock* successor : llvm::successors(&block)) {
        for (const auto* below = post_dominators.getNode(successor); below && below != node->getIDom();
             below = below->getIDom()) {
          deciders_[below->getBlock()].push_back(block.getTerminator());
        }
      }
      // Where the paths never meet again, which one is taken is an effect.
      if (node->getIDom() == nullptr || node->getIDom()->getBlock() == nullptr) add(block.getTerminator());
      for (llvm::Instruction& instruction : block) {
        if (instruction.mayHaveSideEffects() && !is_sleep(instruction) && !instruction.isLifetimeStartOrEnd())
          add(&instruction);
      }
    }
    while (!work_.empty()) {
      llvm::Instruction* instruction = work_.pop_back_val();
      for (llvm::Value* operand : instruction->operands()) add(llvm::dyn_cast<llvm::Instruction>(operand));
      for (llvm::Instruction* decider : deciders_[instruction->getParent()]) add(decider);
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
        for (llvm::BasicBlock* from : phi->blocks()) add(from->getTerminator());
      }
    }
  }

  bool contains(const llvm::Instruction* instruction) const { return relevant_.contains(instruction); }

 private:
  void add(llvm::Instruction* instruction) {
    if (instruction != nullptr && relevant_.insert(instruction).second) work_.push_back(instruction);
  }

  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<llvm::Instruction*, 2>> deciders_;
  llvm::SmallPtrSet<const llvm::Instruction*, 32> relevant_;
  llvm::SmallVector<llvm::Instruction*> work_;
};

// Whether every round moves `phi` by one constant, so that the loop never comes back to a state.
bool counts(const llvm::Loop& loop, llvm::PHINode& phi) {
  using namespace llvm::PatternMatch;
  if (loop.getLoopLatch() == nullptr) return false;
  llvm::Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
  if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(next)) {
    return element->getPointerOperand() == &phi && element->hasAllConstantIndices() && !element->hasAllZeroIndices();
  }
  const llvm::APInt* step = nullptr;
  return phi.getType()->getScalarSizeInBits() >= 32 &&
         match(next, m_CombineOr(m_Add(m_Specific(&phi), m_APInt(step)), m_Sub(m_Specific(&phi), m_APInt(step)))) &&
         !step->isZero();
}

bool may_synchronize(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
      return llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction) &&
             !is_marker(instruction);
    });
  });
}

void report_state(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Value*& state) {
  llvm::Type* type = value->getType();
  if (type->isAggregateType()) {
    const unsigned count = type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
    for (unsigned i = 0; i < count; ++i) report_state(builder, builder.CreateExtractValue(value, i), state);
    return;
  }
  if (type->isPtrOrPtrVectorTy()) value = builder.CreatePtrToInt(value, type->getWithNewType(builder.getInt64Ty()));
  const unsigned bits = value->getType()->getPrimitiveSizeInBits();
  value = builder.CreateBitCast(builder.CreateFreeze(value), builder.getIntNTy(bits));
  for (unsigned low = 0; low < bits; low += 64) {
    llvm::Value* word = builder.CreateZExtOrTrunc(builder.CreateLShr(value, low), builder.getInt64Ty());
    state = state == nullptr ? word : call_hook(builder, "mix", builder.getInt64Ty(), {state, word});
  }
}

// Looks a few calls deep, as far as the library's wrappers go.
bool waits_for_condition(const llvm::Instruction& instruction, int depth = 4) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || depth == 0) return false;
  if (callee->isDeclaration()) return abi::is_condition_wait(callee->getName());
  return llvm::any_of(llvm::instructions(callee),
                      [&](const llvm::Instruction& inner) { return waits_for_condition(inner, depth - 1); });
}

// What a round has computed by the time of `call` and uses from there on.
struct Wait {
  llvm::Instruction* call;
  llvm::SmallVector<llvm::Value*> live;
  bool ends_round;  // It is the library's own wait, and the next round starts straight after it.
};

Wait find_live_values(const llvm::Loop& loop, llvm::Instruction& call, const llvm::DominatorTree& dominators,
                      const Relevance& relevance) {
  llvm::SmallSetVector<const llvm::BasicBlock*, 16> later;
  const auto add_successors = [&](const llvm::BasicBlock* block) {
    for (const llvm::BasicBlock* next : llvm::successors(block)) {
      if (next != loop.getHeader() && loop.contains(next)) later.insert(next);
    }
  };
  add_successors(call.getParent());
  for (std::size_t i = 0; i < later.size(); ++i) add_successors(later[i]);
  const auto is_later = [&](const llvm::Use& use) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (!relevance.contains(user)) return false;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(user)) user = phi->getIncomingBlock(use)->getTerminator();
    if (!loop.contains(user) || later.contains(user->getParent())) return true;
    return user->getParent() == call.getParent() && !user->comesBefore(&call);
  };

  const auto is_idle = [&](const llvm::Instruction& next) {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&next);
    return branch ? branch->isUnconditional() : !relevance.contains(&next);
  };
  const auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
  const llvm::Instruction* next = invoke ? &invoke->getNormalDest()->front() : call.getNextNode();
  while (next != &loop.getHeader()->front() && loop.contains(next) && is_idle(*next) && !next->isEHPad()) {
    if (next->isTerminator() && next->getNumSuccessors() != 1) break;
    next = next->isTerminator() ? &next->getSuccessor(0)->front() : next->getNextNode();
  }

  Wait wait{
      &call,
      {},
      next == &loop.getHeader()->front() && llvm::cast<llvm::CallBase>(call).getCalledFunction()->isDeclaration()};
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& value : *block) {
      if (dominators.dominates(&value, &call) && llvm::any_of(value.uses(), is_later)) wait.live.push_back(&value);
    }
  }
  return wait;
}

struct Plan {
  llvm::Loop* loop;
  llvm::SmallVector<llvm::PHINode*> state;
  bool counts;
  bool is_timed_wait;  // The library's own, for a predicate.
  std::vector<Wait> waits;
};

void watch(const Plan& plan) {
  llvm::BasicBlock* header = plan.loop->getHeader();
  llvm::IRBuilder<> builder(header, header->getFirstInsertionPt());
  builder.SetCurrentDebugLocation(plan.loop->getStartLoc());
  if (plan.counts) {
    call_hook(builder, "count_round", {});
    return;
  }

  const Retry retry = plan.loop->isInnermost() ? find_retry(*plan.loop) : Retry();
  builder.SetInsertPoint(header, header->getFirstInsertionPt());
  builder.SetCurrentDebugLocation(plan.loop->getStartLoc());

  // The hook returns a handle for this run of the loop; 0 starts a new one.
  auto* handle = llvm::PHINode::Create(builder.getInt32Ty(), 2, "", header->begin());
  llvm::Value* state = nullptr;
  for (llvm::PHINode* phi : plan.state) {
    if (phi != retry.expected) report_state(builder, phi, state);
  }
  if (retry.possible) {
    llvm::Value* expected = nullptr;
    if (retry.expected != nullptr) report_state(builder, retry.expected, expected);
    llvm::Value* others = state ? state : builder.getInt64(0);
    state =
        call_hook(builder, "begin_attempt", builder.getInt64Ty(),
                  {handle, others, builder.getInt32(expected != nullptr), expected ? expected : builder.getInt64(0)});
  }
  llvm::Value* next =
      call_hook(builder, "begin_round", builder.getInt32Ty(), {handle, state ? state : builder.getInt64(0)});
  for (llvm::BasicBlock* from : llvm::predecessors(header)) {
    handle->addIncoming(plan.loop->contains(from) ? next : builder.getInt32(0), from);
  }
  // Whatever made a predicate false, the thread waits in the same state if the same values are live.
  for (const auto& [number, wait] : llvm::enumerate(plan.waits)) {
    builder.SetInsertPoint(wait.call);
    llvm::Value* live = builder.getInt64(number);
    for (llvm::Value* value : wait.live) report_state(builder, value, live);
    const abi::AfterWait after = !plan.state.empty()  ? abi::AfterWait::anything
                                 : plan.is_timed_wait ? abi::AfterWait::predicate
                                 : wait.ends_round    ? abi::AfterWait::next_round
                                                      : abi::AfterWait::anything;
    call_hook(builder, "before_wait", {next, live, builder.getInt32(static_cast<int>(after))});
  }
  llvm::SmallVector<llvm::BasicBlock*> exits;
  plan.loop->getUniqueExitBlocks(exits);
  for (llvm::BasicBlock* exit : exits) {
    if (!llvm::all_of(llvm::predecessors(exit), [&](llvm::BasicBlock* from) { return plan.loop->contains(from); }))
      continue;
    builder.SetInsertPoint(exit, exit->getFirstInsertionPt());
    call_hook(builder, "leave_loop", {next});
  }
}

}  // namespace

void watch_loops(llvm::Function& function, SourceMap& sources, llvm::FunctionAnalysisManager& analyses) {
  if (analyses.getResult<llvm::LoopAnalysis>(function).empty()) return;
  analyses.invalidate(function, llvm::LoopSimplifyPass().run(function, analyses));

  // A variable that starts without a value must not make two runs of one execution differ.
  for (llvm::BasicBlock& block : function) {
    for (llvm::PHINode& phi : block.phis()) {
      for (llvm::Use& input : phi.incoming_values()) {
        if (llvm::isa<llvm::UndefValue>(input)) input = llvm::Constant::getNullValue(phi.getType());
      }
    }
  }

  const Relevance relevance(function, analyses.getResult<llvm::PostDominatorTreeAnalysis>(function));
  std::vector<Plan> plans;
  const llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::SmallVector<llvm::BasicBlock*> exiting;
    loop->getExitingBlocks(exiting);
    // A loop with no effect still has to end, by whatever it computes.
    const bool idle = llvm::any_of(exiting, [&](auto* block) { return !relevance.contains(block->getTerminator()); });
    Plan plan{loop, {}, false, false, {}};
    for (llvm::PHINode& phi : loop->getHeader()->phis()) {
      if (!idle && !relevance.contains(&phi)) continue;
      plan.state.push_back(&phi);
      plan.counts |= counts(*loop, phi);
    }
    const llvm::DILocation* start = loop->getStartLoc().get();
    const bool library = start == nullptr || sources.file(start->getScope()).library;
    if (library && (plan.counts || !may_synchronize(*loop))) continue;
    plan.is_timed_wait = start != nullptr && sources.is_timed_wait(start->getScope()->getSubprogram());
    for (llvm::BasicBlock* block : loop->blocks()) {
      for (llvm::Instruction& instruction : *block) {
        if (loops.getLoopFor(block) != loop || !waits_for_condition(instruction)) continue;
        plan.waits.push_back(
            find_live_values(*loop, instruction, analyses.getResult<llvm::DominatorTreeAnalysis>(function), relevance));
      }
    }
    plans.push_back(std::move(plan));
  }
  for (const Plan& plan : plans) watch(plan);
}

}  // namespace ordo::pass
