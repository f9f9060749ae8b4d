// Calls from a model into the runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace ordo::pass {

inline llvm::FunctionCallee declare_hook(llvm::Module& module, llvm::StringRef name, llvm::Type* result,
                                         llvm::ArrayRef<llvm::Type*> types, bool variadic = false) {
  llvm::FunctionCallee hook =
      module.getOrInsertFunction(("__ordo_" + name).str(), llvm::FunctionType::get(result, types, variadic));
  auto* function = llvm::cast<llvm::Function>(hook.getCallee());
  function->addFnAttr(llvm::Attribute::NoUnwind);
  function->addFnAttr(llvm::Attribute::NonLazyBind);
  return hook;
}

// Declares `__ordo_NAME` from the types of `arguments`, and calls it.
inline llvm::CallInst* call_hook(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  return builder.CreateCall(declare_hook(*builder.GetInsertBlock()->getModule(), name, result, types), arguments);
}

inline llvm::CallInst* call_hook(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                 llvm::ArrayRef<llvm::Value*> arguments) {
  return call_hook(builder, name, builder.getVoidTy(), arguments);
}

// The NAME of a call to `__ordo_NAME`, or nothing.
inline llvm::StringRef hook_name(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  llvm::StringRef name = callee ? callee->getName() : "";
  return name.consume_front("__ordo_") ? name : "";
}

// A marker stands for a plain access of the source, whatever the optimiser does to the access itself.
inline bool is_marker(const llvm::Value& value) {
  const llvm::StringRef name = hook_name(value);
  return name == "read" || name == "write";
}

inline llvm::CallInst* add_marker(llvm::IRBuilderBase& builder, bool writes, llvm::Value* address, llvm::Value* size) {
  llvm::Value* no_site = llvm::ConstantPointerNull::get(builder.getPtrTy());
  return call_hook(builder, writes ? "write" : "read",
                   {address, builder.CreateZExtOrTrunc(size, builder.getInt64Ty()), no_site});
}

inline llvm::Constant* runtime_variable(llvm::Module& module, llvm::StringRef name, llvm::Type* type) {
  return module.getOrInsertGlobal(("__ordo_" + name).str(), type);
}

// A copy of the list, so that the caller may change the function as it goes.
inline std::vector<llvm::Instruction*> instructions_of(llvm::Function& function) {
  std::vector<llvm::Instruction*> all;
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) all.push_back(&instruction);
  }
  return all;
}

}  // namespace ordo::pass
