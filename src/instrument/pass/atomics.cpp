// Atomic instructions become calls, which no optimisation merges or reorders by an order that the audit may change.
// Values of up to 8 bytes travel as integers; wider ones go through libatomic's generic calls, which the runtime has.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "engine/operation.h"
#include "instrument/abi.h"
#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

using llvm::Value;

std::optional<engine::Update> update_of(llvm::AtomicRMWInst::BinOp operation) {
  using Op = llvm::AtomicRMWInst;
  using engine::Update;
  static const std::map<Op::BinOp, Update> updates{
      {Op::Xchg, Update::exchange}, {Op::Add, Update::add},     {Op::Sub, Update::add},   {Op::And, Update::bit_and},
      {Op::Or, Update::bit_or},     {Op::Xor, Update::bit_xor}, {Op::Nand, Update::nand}, {Op::Min, Update::min},
      {Op::Max, Update::max},       {Op::UMin, Update::umin},   {Op::UMax, Update::umax}};
  const auto found = updates.find(operation);
  return found == updates.end() ? std::nullopt : std::optional(found->second);
}

class AtomicLowering {
 public:
  explicit AtomicLowering(llvm::Function& function) : function_(function), builder_(function.getContext()) {}

  void run() {
    for (llvm::Instruction* instruction : instructions_of(function_)) {
      builder_.SetInsertPoint(instruction);
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) {
        visit_call(*call);
      } else if (instruction->isAtomic()) {
        Value* result = lower(*instruction);
        if (!instruction->getType()->isVoidTy()) instruction->replaceAllUsesWith(result);
        instruction->eraseFromParent();
      }
    }
  }

 private:
  void visit_call(llvm::CallBase& call) {
    if (hook_name(call) == "order") {
      written_.push_back({call.getArgOperand(0), call.getDebugLoc()});
      call.eraseFromParent();
      return;
    }
    const llvm::StringRef name = call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
    if (!llvm::is_contained({"__atomic_load", "__atomic_store", "__atomic_exchange", "__atomic_compare_exchange"},
                            name)) {
      return;
    }
    const unsigned orders = name == "__atomic_compare_exchange" ? 2 : 1;
    for (unsigned i = 1; i <= orders; ++i) {
      if (Value* order = take_written(call)) call.setArgOperand(call.arg_size() - i, order);
    }
  }

  // The prelude's call and its builtin come from one macro, and so have one position. They nest like brackets.
  Value* take_written(const llvm::Instruction& instruction) {
    if (written_.empty() || written_.back().second != instruction.getDebugLoc()) return nullptr;
    return written_.pop_back_val().first;
  }

  Value* order(const llvm::Instruction& instruction, llvm::AtomicOrdering own) {
    Value* written = take_written(instruction);
    return written ? written : builder_.getInt32(static_cast<int>(llvm::toCABI(own)));
  }

  Value* lower(llvm::Instruction& instruction) {
    if (auto* read = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      return load(read->getPointerOperand(), read->getType(), order(*read, read->getOrdering()));
    }
    if (auto* write = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      return store(write->getPointerOperand(), write->getValueOperand(), order(*write, write->getOrdering()));
    }
    if (auto* change = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) return update(*change);
    if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      Value* failure = order(*exchange, exchange->getFailureOrdering());
      Value* success = order(*exchange, exchange->getSuccessOrdering());
      if (exchange->isWeak()) success = builder_.CreateOr(success, abi::weak_flag);
      const auto [seen, won] = compare_exchange(exchange->getPointerOperand(), exchange->getCompareOperand(),
                                                exchange->getNewValOperand(), success, failure);
      Value* pair = builder_.CreateInsertValue(llvm::PoisonValue::get(exchange->getType()), seen, 0);
      return builder_.CreateInsertValue(pair, won, 1);
    }
    auto& fence = llvm::cast<llvm::FenceInst>(instruction);
    if (fence.getSyncScopeID() == llvm::SyncScope::SingleThread) return nullptr;
    return call_hook(builder_, "fence", {order(fence, fence.getOrdering())});
  }

  Value* load(Value* address, llvm::Type* type, Value* order) {
    if (!is_wide(type)) {
      return from_word(last_ = call_hook(builder_, "load", builder_.getInt64Ty(), {address, size(type), order}), type);
    }
    Value* result = temporary(type);
    call_library("__atomic_load", builder_.getVoidTy(), {size(type), address, result, order});
    return builder_.CreateLoad(type, result);
  }

  Value* store(Value* address, Value* value, Value* order) {
    llvm::Type* type = value->getType();
    if (!is_wide(type)) return call_hook(builder_, "store", {address, size(type), to_word(value), order});
    return call_library("__atomic_store", builder_.getVoidTy(), {size(type), address, spill(value), order});
  }

  std::pair<Value*, Value*> compare_exchange(Value* address, Value* expected, Value* desired, Value* success,
                                             Value* failure) {
    llvm::Type* type = expected->getType();
    if (is_wide(type)) {
      Value* seen = spill(expected);
      Value* won = call_library("__atomic_compare_exchange", builder_.getInt1Ty(),
                                {size(type), address, seen, spill(desired), success, failure});
      return {builder_.CreateLoad(type, seen), won};
    }
    last_ = call_hook(builder_, "compare_exchange", llvm::StructType::get(builder_.getInt64Ty(), builder_.getInt64Ty()),
                      {address, size(type), to_word(expected), to_word(desired), success, failure});
    return {from_word(builder_.CreateExtractValue(last_, 0), type),
            builder_.CreateIsNotNull(builder_.CreateExtractValue(last_, 1))};
  }

  Value* update(llvm::AtomicRMWInst& change) {
    Value* address = change.getPointerOperand();
    Value* operand = change.getValOperand();
    Value* written = order(change, change.getOrdering());
    llvm::Type* type = operand->getType();
    const std::optional<engine::Update> kind = update_of(change.getOperation());
    if (kind && !is_wide(type)) {
      if (change.getOperation() == llvm::AtomicRMWInst::Sub) operand = builder_.CreateNeg(operand);
      Value* code = builder_.getInt32(static_cast<int>(*kind));
      return from_word(
          call_hook(builder_, "update", builder_.getInt64Ty(), {address, size(type), code, to_word(operand), written}),
          type);
    }
    if (kind == engine::Update::exchange) {
      Value* result = temporary(type);
      call_library("__atomic_exchange", builder_.getVoidTy(), {size(type), address, spill(operand), result, written});
      return builder_.CreateLoad(type, result);
    }

    Value* relaxed = builder_.getInt32(static_cast<int>(Order::relaxed));
    llvm::MDNode* mark = llvm::MDNode::get(function_.getContext(), {});
    llvm::BasicBlock* before = change.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&change);
    llvm::BasicBlock* retry = llvm::BasicBlock::Create(function_.getContext(), "", &function_, after);
    before->getTerminator()->setSuccessor(0, retry);
    builder_.SetInsertPoint(retry);
    Value* old = load(address, type, relaxed);
    last_->setMetadata(update_loop_mark, mark);
    Value* desired = llvm::buildAtomicRMWValue(change.getOperation(), builder_, old, operand);
    Value* won = compare_exchange(address, old, desired, written, relaxed).second;
    last_->setMetadata(update_loop_mark, mark);
    builder_.CreateCondBr(won, after, retry);
    return old;
  }

  std::uint64_t bytes(llvm::Type* type) const { return function_.getDataLayout().getTypeAllocSize(type); }
  bool is_wide(llvm::Type* type) const { return bytes(type) > sizeof(engine::Value); }
  Value* size(llvm::Type* type) { return builder_.getInt64(bytes(type)); }

  Value* to_word(Value* value) {
    Value* bits = builder_.CreateBitOrPointerCast(value, builder_.getIntNTy(8 * bytes(value->getType())));
    return builder_.CreateZExt(bits, builder_.getInt64Ty());
  }
  Value* from_word(Value* word, llvm::Type* type) {
    return builder_.CreateBitOrPointerCast(builder_.CreateTrunc(word, builder_.getIntNTy(8 * bytes(type))), type);
  }

  Value* temporary(llvm::Type* type) {
    return llvm::IRBuilder<>(&function_.getEntryBlock(), function_.getEntryBlock().begin()).CreateAlloca(type);
  }
  Value* spill(Value* value) {
    Value* copy = temporary(value->getType());
    builder_.CreateStore(value, copy);
    return copy;
  }
  Value* call_library(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments) {
    const auto types = llvm::map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    return last_ = builder_.CreateCall(
               function_.getParent()->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
               arguments);
  }

  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<std::pair<Value*, llvm::DebugLoc>> written_;
  llvm::CallInst* last_ = nullptr;
};

}  // namespace

void lower_atomics(llvm::Function& function) { AtomicLowering(function).run(); }

}  // namespace ordo::pass
