// Everything other than an atomic that touches memory gets a marker.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

void mark(llvm::IRBuilderBase& builder, bool writes, llvm::Value* address, llvm::Value* size) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(address));
  if (global == nullptr || !global->isConstant() || writes) add_marker(builder, writes, address, size);
}

// The closure of a lambda that is not `mutable` is constant.
bool reads_capture(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  const auto* field = load ? llvm::dyn_cast<llvm::GetElementPtrInst>(load->getPointerOperand()) : nullptr;
  const auto* closure = field ? llvm::dyn_cast<llvm::StructType>(field->getSourceElementType()) : nullptr;
  if (closure == nullptr || !closure->hasName() || !closure->getName().starts_with("class.anon") ||
      !field->getResultElementType()->isPointerTy() || field->getPointerOperand()->getName() != "this1") {
    return false;
  }
  llvm::ItaniumPartialDemangler demangler;
  const std::string function = instruction.getFunction()->getName().str();
  return !demangler.partialDemangle(function.c_str()) && demangler.hasFunctionQualifiers();
}

void mark_copied_arguments(llvm::CallBase& call) {
  llvm::IRBuilder<> builder(&call);
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    if (!call.isByValArgument(i)) continue;
    const std::uint64_t size = call.getDataLayout().getTypeAllocSize(call.getParamByValType(i));
    mark(builder, false, call.getArgOperand(i), builder.getInt64(size));
  }
}

}  // namespace

void mark_access(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  if (auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(fill))
      mark(builder, false, copy->getSource(), copy->getLength());
    mark(builder, true, fill->getDest(), fill->getLength());
    return;
  }
  llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  if (address == nullptr) return;
  llvm::Value* size =
      builder.getInt64(instruction.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&instruction)));
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  // A destructor first stores its class's vtable, which changes nothing in a class that nobody derives from.
  if (store != nullptr && store->getValueOperand()->getType()->isPointerTy() &&
      llvm::getUnderlyingObject(store->getValueOperand())->getName().starts_with("_ZTV")) {
    llvm::Value* same = builder.CreateICmpEQ(builder.CreateLoad(builder.getPtrTy(), address), store->getValueOperand());
    size = builder.CreateSelect(same, builder.getInt64(0), size);
  }
  mark(builder, store != nullptr, address, size);
  if (reads_capture(instruction))
    instruction.getPrevNode()->setMetadata(capture_mark, llvm::MDNode::get(instruction.getContext(), {}));
}

void mark_accesses(llvm::Function& function) {
  llvm::SmallPtrSet<const llvm::Value*, 32> registers;
  for (const llvm::Instruction& instruction : function.getEntryBlock()) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && llvm::isAllocaPromotable(variable)) registers.insert(variable);
  }
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (!registers.contains(llvm::getLoadStorePointerOperand(instruction))) mark_access(*instruction);
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) mark_copied_arguments(*call);
    mark_machine_code(*instruction);
  }
}

}  // namespace ordo::pass
