// The steps of the pass, in the order in which plugin.cpp takes them.
#pragma once

#include <llvm/IR/PassManager.h>

#include "instrument/pass/source_map.h"

namespace ordo::pass {

// Marks the two hooks that stand for one read-modify-write which the runtime has no operation for.
inline constexpr char update_loop_mark[] = "ordo.update_loop";

// Marks the read of a lambda's capture that never changes.
inline constexpr char capture_mark[] = "ordo.capture";

// The library's inline functions become the model's own, even where the compiled library has a copy.
void adopt_inline_functions(llvm::Module& module);

// A full fence of the processor's becomes a seq_cst fence.
void replace_machine_fences(llvm::Function& function);

// Turns atomic instructions into hooks that take the order as it was written.
void lower_atomics(llvm::Function& function);

// Puts a marker before each plain access, removes pauses, and has what cannot be modelled refused when reached.
void mark_accesses(llvm::Function& function);
void mark_access(llvm::Instruction& instruction);
void mark_machine_code(llvm::Instruction& instruction);  // May remove it.

// Inlines small functions and keeps in registers the variables that no other thread can reach. Nothing else is
// optimised yet, so no access of the source is lost and no branch becomes arithmetic.
void simplify(llvm::Module& module, SourceMap& sources, llvm::FunctionAnalysisManager& analyses);

// The processor's cycle counter becomes the model's clock.
void replace_cycle_counters(llvm::Function& function, SourceMap& sources);

// Has each loop tell the runtime its state at the start of every round.
void watch_loops(llvm::Function& function, SourceMap& sources, llvm::FunctionAnalysisManager& analyses);

// Dependencies end at this function, so it must stay a call while they are followed.
inline bool kills_dependency(const llvm::Function* function) {
  return function != nullptr && function->getName().starts_with("_ZSt15kill_dependency");
}

// Gives each value a label: the set of consume reads that it carries a dependency from.
void label_dependencies(llvm::Function& function);

// Tells the runtime where each variable in memory begins and ends.
void mark_scopes(llvm::Function& function);

// See opaque.h for these two.
void announce_outside_calls(llvm::Function& function);
void add_library_variables(llvm::Module& module);

// Functions that are written in assembly would run unseen, so a model that has any is refused when it starts.
void refuse_file_assembly(llvm::Module& module);

// Gives hooks their sites, keeps the user's call stack, and writes the module's tables.
void describe_module(llvm::Module& module, SourceMap& sources, bool follows_dependencies);

}  // namespace ordo::pass
