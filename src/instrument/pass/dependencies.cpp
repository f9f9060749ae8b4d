// "Carries a dependency" as C++11 to C++23 define it: through operands, calls and memory, but not through a branch,
// the condition of ?: or std::kill_dependency. Labels travel in registers, and through three variables of the runtime:
//   __ordo_dependencies  of the access or call that comes next
//   __ordo_arguments     of each argument of that call
//   __ordo_result        of what it returns
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "instrument/abi.h"
#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

class Labelling {
 public:
  explicit Labelling(llvm::Function& function)
      : function_(function),
        builder_(function.getContext()),
        label_type_(builder_.getInt64Ty()),
        none_(builder_.getInt64(0)),
        dependencies_(runtime_variable(*function.getParent(), "dependencies", label_type_)),
        result_(runtime_variable(*function.getParent(), "result", label_type_)),
        arguments_(runtime_variable(*function.getParent(), "arguments",
                                    llvm::ArrayType::get(label_type_, abi::labelled_arguments))) {}

  void run() {
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(instruction);
      if (invoke == nullptr || invoke->use_empty()) continue;
      // The result's label is read in a block of its own, ahead of any phi that uses the result.
      llvm::BasicBlock* target = invoke->getNormalDest();
      llvm::BasicBlock* between = llvm::BasicBlock::Create(function_.getContext(), "", &function_, target);
      llvm::BranchInst::Create(target, between);
      target->replacePhiUsesWith(invoke->getParent(), between);
      invoke->setNormalDest(between);
    }
    std::vector<llvm::Instruction*> order;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_)) {
      for (llvm::Instruction& instruction : *block) order.push_back(&instruction);
    }

    builder_.SetInsertPoint(function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (llvm::Argument& argument : function_.args()) {
      if (argument.getArgNo() >= abi::labelled_arguments) break;
      labels_[&argument] = builder_.CreateLoad(label_type_, argument_slot(argument.getArgNo()));
    }
    for (llvm::Instruction* instruction : order) visit(*instruction);
    for (llvm::Instruction* instruction : order) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      for (unsigned i = 0; phi != nullptr && i < phi->getNumIncomingValues(); ++i) {
        llvm::cast<llvm::PHINode>(labels_[phi])->addIncoming(label(phi->getIncomingValue(i)), phi->getIncomingBlock(i));
      }
    }
  }

 private:
  llvm::Value* label(const llvm::Value* value) const {
    llvm::Value* found = labels_.lookup(value);
    return found ? found : none_;
  }
  llvm::Value* either(llvm::Value* first, llvm::Value* second) {
    return first == none_ ? second : second == none_ ? first : builder_.CreateOr(first, second);
  }
  llvm::Value* of_operands(const llvm::Instruction& instruction) {
    llvm::Value* all = none_;
    for (const llvm::Value* operand : instruction.operands()) all = either(all, label(operand));
    return all;
  }
  llvm::Value* argument_slot(unsigned index) { return builder_.CreateConstGEP1_32(label_type_, arguments_, index); }
  llvm::Value* size_of(llvm::Type* type) { return builder_.getInt64(function_.getDataLayout().getTypeStoreSize(type)); }

  void visit(llvm::Instruction& instruction) {
    if (instruction.isEHPad() || llvm::isa<llvm::AllocaInst>(instruction)) return;
    builder_.SetInsertPoint(&instruction);
    llvm::Value* result = nullptr;
    if (llvm::isa<llvm::PHINode>(instruction)) {
      result = builder_.CreatePHI(label_type_, 2);
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      result = either(of_operands(*load), call_hook(builder_, "label_at", label_type_,
                                                    {load->getPointerOperand(), size_of(load->getType())}));
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      call_hook(builder_, "set_label",
                {store->getPointerOperand(), size_of(store->getValueOperand()->getType()), of_operands(*store)});
    } else if (auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      llvm::Value* size = builder_.CreateZExtOrTrunc(fill->getLength(), label_type_);
      auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(fill);
      if (copy) call_hook(builder_, "copy_labels", {fill->getDest(), copy->getSource(), size, of_operands(*fill)});
      if (!copy) call_hook(builder_, "set_label", {fill->getDest(), size, of_operands(*fill)});
    } else if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
               select && !select->getType()->isVectorTy()) {
      result =
          builder_.CreateSelect(select->getCondition(), label(select->getTrueValue()), label(select->getFalseValue()));
    } else if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) {
      if (exit->getReturnValue() && !exit->getParent()->getTerminatingMustTailCall())
        builder_.CreateStore(of_operands(*exit), result_);
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
               call && !llvm::isa<llvm::IntrinsicInst>(call)) {
      result = visit_call(*call);
    } else if (!instruction.getType()->isVoidTy()) {
      result = of_operands(instruction);
    }
    if (result != nullptr) labels_[&instruction] = result;
  }

  llvm::Value* visit_call(llvm::CallBase& call) {
    const llvm::StringRef hook = hook_name(call);
    if (llvm::is_contained(
            {"begin_round", "begin_attempt", "will_repeat", "before_wait", "leave_loop", "count_round", "mix"}, hook))
      return nullptr;
    if (kills_dependency(call.getCalledFunction())) return nullptr;
    llvm::Value* all = of_operands(call);
    if (hook == "write") {  // The value is an operand of the assignment, too.
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(call.getNextNode());
      if (store && store->getPointerOperand() == call.getArgOperand(0))
        all = either(all, label(store->getValueOperand()));
    }
    builder_.CreateStore(all, dependencies_);
    for (unsigned i = 0; hook.empty() && i < std::min(call.arg_size(), abi::labelled_arguments); ++i) {
      builder_.CreateStore(label(call.getArgOperand(i)), argument_slot(i));
    }
    if (call.use_empty() || call.isMustTailCall() || llvm::isa<llvm::CallBrInst>(call)) return nullptr;

    builder_.CreateStore(all, result_);  // Stands if the callee is not part of the model.
    auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
    builder_.SetInsertPoint(invoke ? &*invoke->getNormalDest()->getFirstInsertionPt() : call.getNextNode());
    return builder_.CreateLoad(label_type_, result_);
  }

  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::Type* label_type_;
  llvm::Value* none_;
  llvm::Value* dependencies_;
  llvm::Value* result_;
  llvm::Value* arguments_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> labels_;
};

}  // namespace

void label_dependencies(llvm::Function& function) { Labelling(function).run(); }

}  // namespace ordo::pass
