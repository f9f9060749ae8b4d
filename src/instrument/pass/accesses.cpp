// Everything other than an atomic that touches memory gets a marker, or is refused when it is reached.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "instrument/opaque.h"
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

void refuse(llvm::CallBase& call, const llvm::Twine& what) {
  llvm::IRBuilder<> builder(&call);
  call_hook(builder, "refuse", {builder.CreateGlobalString(what.str())});
}

bool is_pause(const llvm::CallBase& call) {
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
    std::string text = llvm::StringRef(assembly->getAsmString()).lower();
    std::erase_if(text, [](char c) { return llvm::isSpace(c) || c == ';'; });
    return call.getType()->isVoidTy() && call.arg_empty() &&
           llvm::is_contained({"", "pause", "repnop", "nop", "yield"}, llvm::StringRef(text));
  }
  const llvm::Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->isDeclaration() &&
         llvm::is_contained({"llvm.x86.sse2.pause", "llvm.aarch64.hint", "sched_yield", "thrd_yield"},
                            callee->getName());
}

bool is_pure_assembly(const llvm::CallBase& call, const llvm::InlineAsm& assembly) {
  const llvm::StringRef text = assembly.getAsmString();
  if (text.trim().empty()) return true;
  const auto is_pointer = [](const llvm::Use& argument) { return argument->getType()->isPointerTy(); };
  return !assembly.hasSideEffects() && !llvm::StringRef(assembly.getConstraintString()).contains("~{memory}") &&
         llvm::none_of(call.args(), is_pointer) && !text.contains('(') && !text.contains('[') &&
         !text.contains("rdtsc") && !text.contains("rdrand");
}

llvm::SmallVector<llvm::StringRef> split_parameters(llvm::StringRef list) {
  llvm::SmallVector<llvm::StringRef> parameters;
  list = list.drop_front().drop_back();
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= list.size() && !list.empty(); ++i) {
    if (i < list.size()) depth += llvm::StringRef("<(").contains(list[i]) - llvm::StringRef(">)").contains(list[i]);
    if (i < list.size() && (list[i] != ',' || depth != 0)) continue;
    parameters.push_back(list.slice(start, i).trim());
    start = i + 1;
  }
  return parameters;
}

// The signature says what such a function may touch: its object, its references, and its strings and buffers.
void mark_opaque_call(llvm::CallBase& call, const llvm::Function& callee) {
  const std::string symbol = callee.getName().str();
  llvm::ItaniumPartialDemangler demangler;
  if (!abi::is_opaque_library_function(symbol, llvm::demangle(symbol)) || demangler.partialDemangle(symbol.c_str()))
    return;
  const std::unique_ptr<char, decltype(&std::free)> list(demangler.getFunctionParameters(nullptr, nullptr), std::free);
  if (list == nullptr) return;
  const llvm::SmallVector<llvm::StringRef> parameters = split_parameters(list.get());

  llvm::IRBuilder<> builder(&call);
  const int hidden = static_cast<int>(call.arg_size() - parameters.size());  // The result's address, the object.
  for (int i = 0; i < static_cast<int>(call.arg_size()); ++i) {
    llvm::Value* argument = call.getArgOperand(i);
    if (!argument->getType()->isPointerTy()) continue;
    const llvm::StringRef type = i >= hidden ? parameters[i - hidden] : "";
    llvm::Value* next = i + 1 < static_cast<int>(call.arg_size()) ? call.getArgOperand(i + 1) : nullptr;
    const bool is_text = type == "char const*" || type == "char*" || type == "void const*";
    std::uint64_t size = call.getParamDereferenceableBytes(i);
    if (llvm::Type* result = call.getParamStructRetType(i)) size = callee.getDataLayout().getTypeAllocSize(result);

    if (is_text && next != nullptr && next->getType()->isIntegerTy(64)) {
      add_marker(builder, type == "char*", argument, next);
    } else if (is_text && next != nullptr && parameters.size() > unsigned(i + 1 - hidden) &&
               parameters[i + 1 - hidden] == type) {
      add_marker(builder, type == "char*", argument, builder.CreatePtrDiff(builder.getInt8Ty(), next, argument));
    } else if (type == "char const*") {
      call_hook(builder, "read_text", {argument});
    } else if (size != 0) {
      const bool constant = type.empty() ? demangler.hasFunctionQualifiers() && call.getParamStructRetType(i) == nullptr
                                         : type.ends_with("const&");
      if (constant) add_marker(builder, false, argument, builder.getInt64(size));
      if (!constant) call_hook(builder, "write_opaque", {argument, builder.getInt64(size)});
      if (constant && type.starts_with("std::__cxx11::basic_string<char,"))
        call_hook(builder, "read_string", {argument});
    }
  }
}

void mark_call(llvm::CallBase& call) {
  llvm::IRBuilder<> builder(&call);
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    if (!call.isByValArgument(i)) continue;
    const std::uint64_t size = call.getDataLayout().getTypeAllocSize(call.getParamByValType(i));
    mark(builder, false, call.getArgOperand(i), builder.getInt64(size));
  }

  const llvm::Function* callee = call.getCalledFunction();
  if (is_pause(call)) {
    llvm::CallBase* plain =
        llvm::isa<llvm::InvokeInst>(call) ? llvm::changeToCall(llvm::cast<llvm::InvokeInst>(&call)) : &call;
    if (!plain->getType()->isVoidTy()) plain->replaceAllUsesWith(llvm::Constant::getNullValue(plain->getType()));
    plain->eraseFromParent();
  } else if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
    if (!is_pure_assembly(call, *assembly)) refuse(call, "inline assembly");
  } else if (callee != nullptr && callee->isIntrinsic()) {
    const llvm::StringRef name = callee->getName();
    const bool unknown = callee->isTargetIntrinsic() || name.starts_with("llvm.masked.") || name.ends_with("counter");
    if (unknown && call.mayReadOrWriteMemory()) refuse(call, "the intrinsic " + name.drop_front(5));
  } else if (callee != nullptr && callee->isDeclaration() && callee->getName().starts_with("_Z")) {
    mark_opaque_call(call, *callee);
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
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) mark_call(*call);
  }
}

}  // namespace ordo::pass
