// The LLVM pass plugin that turns a translation unit into part of a model. It runs before any optimisation, because
// the optimiser changes the question: it deletes racy accesses and turns branches into dependencies.
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

// A function called `pure` now calls hooks, and a call of strlen must stay even if its result is unused.
void forget_effects(llvm::Function& function) {
  if (function.isIntrinsic()) return;
  llvm::AttributeMask promises;
  promises.addAttribute(llvm::Attribute::Memory).addAttribute(llvm::Attribute::WillReturn);
  function.removeFnAttrs(promises);
  // Otherwise the optimiser infers the same promises from the function's name.
  if (function.isDeclaration()) return function.addFnAttr(llvm::Attribute::NoBuiltin);
  function.addFnAttr("no-builtins");
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call)) continue;
    call->removeFnAttrs(promises);
    call->removeFnAttr(llvm::Attribute::Builtin);
  }
}

bool has_full_debug_information(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const llvm::DICompileUnit* unit) {
    return unit->getEmissionKind() == llvm::DICompileUnit::FullDebug;
  });
}

auto definitions(llvm::Module& module) {
  return llvm::make_filter_range(module, [](const llvm::Function& function) { return !function.isDeclaration(); });
}

struct Instrument : llvm::PassInfoMixin<Instrument> {
  static bool isRequired() { return true; }

  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& module_analyses) {
    auto& analyses = module_analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
    const bool dependencies = module.getNamedGlobal("__ordo_follows_dependencies") != nullptr;
    SourceMap sources;

    adopt_inline_functions(module);
    for (llvm::Function& function : module) forget_effects(function);
    for (llvm::Function& function : definitions(module)) {
      if (dependencies && kills_dependency(&function)) function.addFnAttr(llvm::Attribute::NoInline);
      sources.learn_names(function);
      replace_machine_fences(function);
      lower_atomics(function);
      mark_accesses(function);
    }
    simplify(module, sources, analyses);
    analyses.clear();
    llvm::GlobalDCEPass().run(module, module_analyses);
    for (llvm::Function& function : definitions(module)) {
      replace_cycle_counters(function, sources);
      watch_loops(function, sources, analyses);
      if (dependencies && !kills_dependency(&function)) label_dependencies(function);
      mark_scopes(function);
      announce_outside_calls(function);
    }
    add_library_variables(module);
    refuse_file_assembly(module);
    describe_module(module, sources, dependencies);

    // The model binds its own symbols to itself.
    for (llvm::GlobalValue& value : module.global_values()) {
      if (!value.isDeclarationForLinker() && value.hasDefaultVisibility() && !value.hasLocalLinkage() &&
          !value.getName().starts_with("llvm.") && !value.isThreadLocal()) {
        value.setVisibility(llvm::GlobalValue::ProtectedVisibility);
      }
    }
    if (!has_full_debug_information(module)) {
      llvm::StripDebugInfo(module);
      return llvm::PreservedAnalyses::none();
    }
    for (llvm::Function& function : definitions(module)) {
      function.removeFnAttrs(llvm::AttributeMask()
                                 .addAttribute(llvm::Attribute::AlwaysInline)
                                 .addAttribute(llvm::Attribute::OptimizeForSize)
                                 .addAttribute(llvm::Attribute::MinSize));
      function.addFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::OptimizeNone);
    }
    return llvm::PreservedAnalyses::none();
  }
};

void register_passes(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback([&builder](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
    // A coroutine's variables must be in its heap frame before accesses are marked.
    llvm::cantFail(builder.parsePassPipeline(passes, "coro-cond(coro-early,cgscc(coro-split),coro-cleanup)"));
    passes.addPass(Instrument());
  });
}

}  // namespace

}  // namespace ordo::pass

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ordo", "1", ordo::pass::register_passes};
}
