// The model's side of its boundary with compiled libraries; see opaque.h.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "instrument/abi.h"
#include "instrument/opaque.h"
#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

bool points_to_constant(const llvm::Value* pointer) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(pointer));
  return global != nullptr && global->isConstant();
}

void announce(llvm::CallBase& call, llvm::Instruction* before) {
  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::Value* zero = builder.getInt64(0);
  llvm::SmallVector<llvm::Value*> words{call.getCalledOperand(), llvm::Constant::getNullValue(builder.getPtrTy()), zero,
                                        zero};
  const auto types = llvm::map_to_vector(words, [](const llvm::Value* word) { return word->getType(); });
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    llvm::Value* argument = call.getArgOperand(i);
    if (llvm::Type* result = call.getParamStructRetType(i)) {
      words[1] = argument;
      words[2] = builder.getInt64(call.getDataLayout().getTypeAllocSize(result));
    } else if (argument->getType()->isPointerTy() && !call.isByValArgument(i)) {
      const bool counted = i + 1 < call.arg_size() && call.getArgOperand(i + 1)->getType()->isIntegerTy(64);
      const std::uint64_t size =
          std::max(call.getParamDereferenceableBytes(i), call.getParamDereferenceableOrNullBytes(i));
      words.append({argument, builder.getInt64(size), counted ? call.getArgOperand(i + 1) : zero});
    }
  }
  words[3] = builder.getInt64((words.size() - types.size()) / 3);
  builder.CreateCall(declare_hook(*call.getModule(), "will_call", builder.getVoidTy(), types, true), words);
}

// Nearly every indirect call stays inside the model, so that is tested in line.
llvm::Instruction* if_target_is_outside(llvm::CallBase& call) {
  constexpr int image_bits = 30;
  llvm::IRBuilder<> builder(&call);
  llvm::Value* target = builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty());
  llvm::Value* outside =
      builder.CreateICmpNE(builder.CreateLShr(target, image_bits), builder.getInt64(abi::image_base >> image_bits));
  return llvm::SplitBlockAndInsertIfThen(outside, &call, false);
}

}  // namespace

void adopt_inline_functions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.hasAvailableExternallyLinkage() && function.getName().starts_with("_Z"))
      function.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  }
}

void announce_outside_calls(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (call == nullptr || call->isInlineAsm()) continue;
    auto pointers = llvm::make_filter_range(call->args(), [](llvm::Value* v) { return v->getType()->isPointerTy(); });
    auto* callee = llvm::dyn_cast<llvm::Function>(call->getCalledOperand()->stripPointerCastsAndAliases());
    if (callee == nullptr) {
      if (!pointers.empty()) announce(*call, if_target_is_outside(*call));
    } else if (callee->isDeclaration() && abi::is_announced(callee->getName()) &&
               !llvm::all_of(pointers, points_to_constant)) {
      // Its address is now taken, and the loader must not insist on it.
      if (callee->hasDefaultVisibility()) callee->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
      announce(*call, call);
    }
  }
}

void add_library_variables(llvm::Module& module) {
  llvm::Type* bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), abi::library_variables_size);
  llvm::Type* type = llvm::StructType::get(bytes);
  auto* room = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::WeakAnyLinkage,
                                        llvm::Constant::getNullValue(type), abi::library_variables);
  room->setSection(".data");  // The runtime fills it in before it takes its copy of the initial values.
  room->setAlignment(llvm::Align(16));
}

}  // namespace ordo::pass
