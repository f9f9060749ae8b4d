// The start of a variable on the stack is like an allocation and its end like a free.
#include <llvm/IR/IntrinsicInst.h>

#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

void end_at_exits(llvm::Function& function, llvm::Value* address, llvm::Value* size) {
  for (llvm::BasicBlock& block : function) {
    if (!llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(block.getTerminator())) continue;
    llvm::Instruction* tail_call = block.getTerminatingMustTailCall();
    llvm::IRBuilder<> builder(tail_call ? tail_call : block.getTerminator());
    call_hook(builder, "end_scope", {address, size});
  }
}

}  // namespace

void mark_scopes(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  llvm::IRBuilder<> builder(function.getContext());
  llvm::Value* no_site = llvm::ConstantPointerNull::get(builder.getPtrTy());

  // Lifetime marks go, so that no two variables of a function share an address.
  llvm::SmallPtrSet<llvm::Value*, 16> has_lifetime;
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(instruction)) variables.push_back(variable);
    if (!instruction->isLifetimeStartOrEnd()) continue;
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(instruction->getOperand(1)->stripPointerCasts());
    if (variable != nullptr && variable->isStaticAlloca()) {
      has_lifetime.insert(variable);
      builder.SetInsertPoint(instruction);
      llvm::Value* size = builder.getInt64(*variable->getAllocationSize(layout));
      if (llvm::cast<llvm::IntrinsicInst>(instruction)->getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
        call_hook(builder, "begin_scope", {variable, size, no_site});
      } else {
        call_hook(builder, "end_scope", {variable, size});
      }
    }
    instruction->eraseFromParent();
  }

  for (llvm::AllocaInst* variable : variables) {
    variable->setAlignment(std::max(variable->getAlign(), llvm::Align(8)));
    if (has_lifetime.contains(variable) || variable->use_empty()) continue;
    builder.SetInsertPoint(variable->getNextNode());
    llvm::Value* size = builder.CreateMul(builder.CreateZExtOrTrunc(variable->getArraySize(), builder.getInt64Ty()),
                                          builder.getInt64(layout.getTypeAllocSize(variable->getAllocatedType())));
    call_hook(builder, "begin_scope", {variable, size, no_site});
    if (variable->isStaticAlloca()) end_at_exits(function, variable, size);
  }

  for (llvm::Argument& argument : function.args()) {
    if (!argument.hasByValAttr()) continue;
    builder.SetInsertPoint(function.getEntryBlock().getFirstInsertionPt());
    llvm::Value* size = builder.getInt64(layout.getTypeAllocSize(argument.getParamByValType()));
    call_hook(builder, "begin_argument", {&argument, size});
    end_at_exits(function, &argument, size);
  }
}

}  // namespace ordo::pass
