// Inline assembly and intrinsics. What is not known to be arithmetic, a pause, a full fence or the cycle counter is
// refused when it is reached.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

void refuse(llvm::Instruction& instruction, const llvm::Twine& what) {
  llvm::IRBuilder<> builder(&instruction);
  call_hook(builder, "refuse", {builder.CreateGlobalString(what.str())});
}

// Whether each statement of `text`, less its labels and comments, is empty or matches `pattern` in full.
bool consists_of(llvm::StringRef text, const llvm::Twine& pattern) {
  const llvm::Regex statement(("^[ \t]*([a-z0-9_.$]+:[ \t]*)*(" + pattern + ")?[ \t]*(#.*)?$").str(),
                              llvm::Regex::IgnoreCase);
  llvm::SmallVector<llvm::StringRef> statements;
  llvm::SplitString(text, statements, ";\n");
  return llvm::all_of(statements, [&](llvm::StringRef line) { return statement.match(line); });
}

const llvm::InlineAsm* assembly_of(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
}

bool is_pause(const llvm::CallBase& call) {
  if (const llvm::InlineAsm* assembly = assembly_of(call)) {
    return call.getType()->isVoidTy() && call.arg_empty() && !llvm::isa<llvm::CallBrInst>(call) &&
           consists_of(assembly->getAsmString(), "pause|rep|(rep[ \t]+)?nop|yield");
  }
  const llvm::Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->isDeclaration() &&
         llvm::is_contained({"llvm.x86.sse2.pause", "llvm.aarch64.hint", "sched_yield", "thrd_yield"},
                            callee->getName());
}

// What compilers make of a seq_cst fence: mfence, or a locked change of the stack or of a variable made for the
// purpose.
bool is_full_fence(const llvm::CallBase& call) {
  const llvm::InlineAsm* assembly = assembly_of(call);
  if (assembly == nullptr)
    return call.getCalledFunction() && call.getCalledFunction()->getName() == "llvm.x86.sse2.mfence";
  const llvm::StringRef text = assembly->getAsmString();
  const auto is_dummy = [&](const llvm::Use& operand) {
    return llvm::isa<llvm::AllocaInst>(operand) && llvm::all_of(operand->uses(), [&](const llvm::Use& use) {
             const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
             return user == &call || user->isLifetimeStartOrEnd() ||
                    (llvm::isa<llvm::StoreInst>(user) &&
                     use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex());
           });
  };
  return (text.contains("mfence") || text.contains("lock")) && llvm::isa<llvm::CallInst>(call) &&
         call.getType()->isVoidTy() && llvm::StringRef(assembly->getConstraintString()).contains("~{memory}") &&
         llvm::all_of(call.args(), is_dummy) &&
         consists_of(text,
                     "mfence|lock|(lock[ \t]+)?((add|or)[blq][ \t]+[$][$]0,|not[blq])[ \t]*([$]0|-?[0-9]*[(]%rsp[)])");
}

bool reads_cycle_counter(const llvm::CallBase& call) {
  if (const llvm::InlineAsm* assembly = assembly_of(call)) {
    const llvm::StringRef text = assembly->getAsmString();
    const llvm::StringRef constraints = assembly->getConstraintString();
    return text.contains_insensitive("rdtsc") && consists_of(text, "rdtscp?|lfence") && call.arg_empty() &&
           (constraints.starts_with("={ax},={dx},~") || constraints.starts_with("={ax},={dx},={cx},~"));
  }
  const llvm::Function* callee = call.getCalledFunction();
  return callee != nullptr &&
         llvm::is_contained({"llvm.x86.rdtsc", "llvm.x86.rdtscp", "llvm.readcyclecounter"}, callee->getName());
}

// Only registers and numbers may be operands: no brackets, segments, symbols or operands in memory.
bool is_arithmetic(const llvm::CallBase& call, const llvm::InlineAsm& assembly) {
  if (consists_of(assembly.getAsmString(), "nop")) return true;
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    if (call.getParamElementType(i) != nullptr) return false;
  }
  constexpr char instructions[] =
      "(mov|movabs|mov[sz][bwlx]|cmov[a-z]+|set[a-z]+|xchg|ad[cd]|ad[co]x|sub|sbb|neg|inc|dec|i?mul|mulx|i?div|cmp|"
      "test|andn?|x?or|not|s[ah][lr][dx]?|r[co][lr]x?|bs[fr]|bswap|bt[crs]?|[lt]zcnt|popcnt|pdep|pext|bextr|bzhi|crc32|"
      "cpuid|xgetbv|cltd|cqto|v?(add|sub|mul|div|min|max|r?sqrt|rcp|round)[ps][sd]|v?cvt[a-z2]+)[bwlq]?";
  constexpr char operand[] = "(%[a-z0-9]+|[$][0-9]+|[$][{][0-9]+:[bhwkq][}]|[$][$]-?[0-9][0-9a-fx]*)";
  return consists_of(assembly.getAsmString(),
                     llvm::Twine(instructions) + "([ \t]+" + operand + "([ \t]*,[ \t]*" + operand + ")*)?");
}

void mark_intrinsic(llvm::IntrinsicInst& call) {
  llvm::IRBuilder<> builder(&call);
  const llvm::StringRef name = call.getCalledFunction()->getName().drop_front(std::strlen("llvm."));
  const auto is_one_of = [name](std::initializer_list<const char*> prefixes) {
    return llvm::any_of(prefixes, [name](const char* prefix) { return name.starts_with(prefix); });
  };
  if (is_one_of({"va_start", "va_copy"})) {
    llvm::Value* size = builder.getInt64(sizeof(va_list));
    if (call.arg_size() == 2) add_marker(builder, false, call.getArgOperand(1), size);
    add_marker(builder, true, call.getArgOperand(0), size);
  } else if (is_one_of({"x86.sse.stmxcsr", "x86.sse.ldmxcsr"})) {  // Each thread has its own control register.
    add_marker(builder, name == "x86.sse.stmxcsr", call.getArgOperand(0), builder.getInt64(4));
  } else if (is_one_of({"thread.pointer", "eh.sjlj", "readsteadycounter"}) ||
             (call.mayReadOrWriteMemory() && !llvm::isa<llvm::MemIntrinsic>(call) && !call.isAssumeLikeIntrinsic() &&
              (call.getCalledFunction()->isTargetIntrinsic() || !call.onlyAccessesInaccessibleMemory()) &&
              !is_one_of({"va_end", "stacksave", "stackrestore", "prefetch", "trap", "debugtrap", "ubsantrap", "coro.",
                          "launder.", "codeview.", "get.rounding", "set.rounding", "x86.avx.vzero"}))) {
    refuse(call, "the intrinsic " + name);
  }
}

llvm::CallBase& as_plain_call(llvm::CallBase& call) {
  auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
  return invoke != nullptr ? *llvm::changeToCall(invoke) : call;
}

}  // namespace

void replace_machine_fences(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (call == nullptr || !is_full_fence(*call)) continue;
    llvm::IRBuilder<>(call).CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
    call->eraseFromParent();
  }
}

void mark_machine_code(llvm::Instruction& instruction) {
  // No release orders such a store.
  if (llvm::isa<llvm::StoreInst>(instruction) && instruction.hasMetadata(llvm::LLVMContext::MD_nontemporal))
    return refuse(instruction, "a non-temporal store");
  auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || reads_cycle_counter(*call)) return;
  if (is_pause(*call)) {
    llvm::CallBase& plain = as_plain_call(*call);
    if (!plain.getType()->isVoidTy()) plain.replaceAllUsesWith(llvm::Constant::getNullValue(plain.getType()));
    plain.eraseFromParent();
  } else if (const llvm::InlineAsm* assembly = assembly_of(*call)) {
    if (!is_arithmetic(*call, *assembly)) refuse(*call, "inline assembly");
  } else if (auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(call)) {
    mark_intrinsic(*intrinsic);
  }
}

void replace_cycle_counters(llvm::Function& function, SourceMap& sources) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (call == nullptr || !reads_cycle_counter(*call)) continue;
    llvm::IRBuilder<> builder(call);
    // The clock moves only when the user's own code reads it.
    if (const llvm::DILocation* user = sources.user_location(call->getDebugLoc().get()))
      builder.SetCurrentDebugLocation(user);
    llvm::Value* result = call_hook(builder, "cycles", builder.getInt64Ty(), {});
    if (auto* parts = llvm::dyn_cast<llvm::StructType>(call->getType())) {
      // The instruction gives two halves, and the intrinsic the whole. The processor's number comes last, and is 0.
      llvm::SmallVector<llvm::Value*> values{result};
      if (call->isInlineAsm()) values = {builder.CreateAnd(result, UINT32_MAX), builder.CreateLShr(result, 32)};
      result = llvm::Constant::getNullValue(parts);
      for (unsigned i = 0; i < values.size(); ++i)
        result = builder.CreateInsertValue(result, builder.CreateTrunc(values[i], parts->getElementType(i)), i);
    }
    call->replaceAllUsesWith(result);
    as_plain_call(*call).eraseFromParent();
  }
}

void refuse_file_assembly(llvm::Module& module) {
  // Directives alone only define data or name symbols.
  const llvm::Regex quoted(R"("([^"\\]|\\.)*")");
  std::string text = module.getModuleInlineAsm();
  while (quoted.match(text)) text = quoted.sub("", text);
  if (consists_of(text, "[.].*") && text.find("function") == text.npos) return;
  llvm::IRBuilder<> builder(module.getContext());
  auto* start = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                       llvm::GlobalValue::InternalLinkage, "", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", start));
  refuse(*builder.CreateRetVoid(), "the assembly code at file scope in " + module.getSourceFileName());
  llvm::appendToGlobalCtors(module, start, 0);
}

}  // namespace ordo::pass
