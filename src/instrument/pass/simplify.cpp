// Inlining and promotion to registers, from the leaves of the call graph up. Without them nearly every C++ temporary
// would count as shared memory, and no loop's state would be in plain view.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

constexpr unsigned small_function = 80;
constexpr unsigned only_called_once = 600;
constexpr unsigned large_function = 4000;

// std::min and std::max give one of two addresses, which is then read.
bool is_choice_to_read(const llvm::Value& value) {
  return llvm::isa<llvm::PHINode, llvm::SelectInst>(value) && llvm::all_of(value.users(), [](const llvm::User* user) {
           return llvm::isa<llvm::LoadInst>(user) || hook_name(*user) == "read";
         });
}

// Collects what uses a variable; false if its address goes anywhere but into accesses at fixed offsets.
bool collect_private_uses(llvm::Value& address, std::vector<llvm::Instruction*>& uses) {
  for (llvm::User* user : address.users()) {
    auto* instruction = llvm::cast<llvm::Instruction>(user);
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction)) {
      if (!element->hasAllConstantIndices() || !collect_private_uses(*element, uses)) return false;
      continue;
    }
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction);
    const auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(instruction);
    if (!llvm::isa<llvm::LoadInst>(instruction) && !(store && store->getValueOperand() != &address) &&
        !(fill && llvm::isa<llvm::Constant>(fill->getLength())) && !instruction->isLifetimeStartOrEnd() &&
        !is_marker(*instruction) && !is_choice_to_read(*instruction)) {
      return false;
    }
    uses.push_back(instruction);
  }
  return true;
}

std::vector<llvm::Instruction*> private_uses(llvm::Function& function) {
  std::vector<llvm::Instruction*> all;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    const std::size_t before = all.size();
    if (llvm::isa<llvm::AllocaInst>(instruction) && !collect_private_uses(instruction, all)) all.resize(before);
  }
  return all;
}

// The markers on a choice get a copy of it that leaves out private variables, and go if nothing else is left.
bool unmark_choice(llvm::Instruction& choice) {
  std::vector<llvm::User*> markers(choice.user_begin(), choice.user_end());
  std::erase_if(markers, [](const llvm::User* user) { return !is_marker(*user); });
  if (markers.empty()) return false;
  llvm::Instruction* copy = choice.clone();
  copy->insertBefore(&choice);
  bool any_shared = false;
  for (llvm::Use& option : copy->operands()) {
    if (!option->getType()->isPointerTy()) continue;
    llvm::Value* object = option->stripInBoundsConstantOffsets();
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
    std::vector<llvm::Instruction*> uses;
    if ((global && global->isConstant()) ||
        (llvm::isa<llvm::AllocaInst>(object) && collect_private_uses(*object, uses))) {
      option = llvm::Constant::getNullValue(option->getType());
    }
    any_shared |= !llvm::isa<llvm::ConstantPointerNull>(option);
  }
  for (llvm::User* marker : markers) marker->setOperand(0, copy);
  if (any_shared) return true;
  for (llvm::User* marker : markers) llvm::cast<llvm::Instruction>(marker)->eraseFromParent();
  copy->eraseFromParent();
  return true;
}

// A variable whose address was only kept in another becomes private once that other is in a register.
void promote(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  for (bool first = true;; first = false) {
    bool unmarked = false;
    const std::vector<llvm::Instruction*> uses = private_uses(function);
    for (llvm::Instruction* use : uses) {
      if (is_marker(*use)) {
        use->eraseFromParent();
        unmarked = true;
      } else if (is_choice_to_read(*use)) {
        unmarked |= unmark_choice(*use);
      }
    }
    if (!unmarked && !first) return;
    analyses.invalidate(function, llvm::PreservedAnalyses::none());
    llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
  }
}

bool should_inline(const llvm::CallBase& call, unsigned caller_size, SourceMap& sources) {
  llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->isDeclaration() || callee->isInterposable() || callee == call.getCaller() ||
      callee->hasFnAttribute(llvm::Attribute::NoInline) || !llvm::isInlineViable(*callee).isSuccess()) {
    return false;
  }
  // An order is the user's only where all of std::atomic has been inlined into the user's code.
  if (callee->hasFnAttribute(llvm::Attribute::AlwaysInline)) return true;
  if (callee->getSubprogram() != nullptr && sources.file(callee->getSubprogram()).atomics) return true;
  // A timed wait costs less if its lock and its deadline stay in registers.
  if (callee->getSubprogram() != nullptr && sources.is_timed_wait(callee->getSubprogram())) return true;
  if (callee->getFnAttribute("target-features") != call.getCaller()->getFnAttribute("target-features")) return false;
  const bool last_use = callee->hasOneUse() && callee->isDiscardableIfUnused();
  return caller_size < large_function &&
         callee->getInstructionCount() <= (last_use ? only_called_once : small_function);
}

void inline_calls(llvm::Function& function, SourceMap& sources) {
  unsigned size = function.getInstructionCount();
  std::vector<llvm::WeakVH> calls;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (llvm::isa<llvm::CallBase>(instruction)) calls.emplace_back(instruction);
  }
  for (llvm::Value* value : calls) {
    auto* call = llvm::dyn_cast_or_null<llvm::CallBase>(value);
    if (call == nullptr || !should_inline(*call, size, sources)) continue;
    size += call->getCalledFunction()->getInstructionCount();
    llvm::InlineFunctionInfo information;
    llvm::InlineFunction(*call, information);
  }
  llvm::removeUnreachableBlocks(function);
}

std::vector<llvm::Function*> callees_first(llvm::Module& module) {
  std::vector<llvm::Function*> order;
  llvm::CallGraph graph(module);
  for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
    for (const llvm::CallGraphNode* node : *group) {
      if (node->getFunction() != nullptr && !node->getFunction()->isDeclaration()) order.push_back(node->getFunction());
    }
  }
  return order;
}

}  // namespace

void simplify(llvm::Module& module, SourceMap& sources, llvm::FunctionAnalysisManager& analyses) {
  const std::vector<llvm::Function*> order = callees_first(module);
  for (llvm::Function* function : order) {
    inline_calls(*function, sources);
    promote(*function, analyses);
  }
  for (llvm::Function* function : order) {
    // What stayed in memory after all is still part of a loop's state.
    llvm::SmallPtrSet<llvm::Instruction*, 8> marked;
    for (llvm::Instruction* use : private_uses(*function)) {
      if (llvm::isa<llvm::StoreInst, llvm::MemIntrinsic>(use) && marked.insert(use).second) mark_access(*use);
    }
    analyses.invalidate(*function, llvm::PreservedAnalyses::none());
  }
}

}  // namespace ordo::pass
