#include "instrument/pass/source_map.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace ordo::pass {

namespace {

// LLVM makes a name unique by appending a number.
llvm::StringRef without_suffix(const llvm::Instruction& value) {
  const llvm::StringRef name = value.getName();
  const llvm::ValueSymbolTable& names = *value.getFunction()->getValueSymbolTable();
  for (std::size_t size = name.rtrim("0123456789").size(); size < name.size(); ++size) {
    if (name[size] != '0' && names.lookup(name.take_front(size)) != nullptr) return name.take_front(size);
  }
  return name;
}

// The member that an address was reached through last. The runtime knows whose member it is.
std::string member_name(const llvm::Value* address) {
  while (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(address)) {
    const llvm::StringRef name = without_suffix(*element);
    if (element->getSourceElementType()->isStructTy() && element->getNumIndices() == 2 && !name.empty() &&
        !name.contains('.')) {
      return name.str();
    }
    address = element->getPointerOperand();
  }
  return {};
}

// For a call, the first argument that is a member: `std::lock_guard lock(mutex_)` is about `mutex_`.
std::string member_used(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    for (const llvm::Value* argument : call->args()) {
      if (std::string name = member_name(argument); !name.empty()) return name;
    }
    return {};
  }
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return member_name(instruction.getOperand(0));
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  return address == nullptr ? "" : member_name(address);
}

}  // namespace

const SourceMap::File& SourceMap::file(const llvm::DIScope* scope) {
  const auto [entry, fresh] = files_.try_emplace(scope->getFile());
  File& file = entry->second;
  if (!fresh) return file;

  llvm::SmallString<128> path = scope->getFilename();
  if (!scope->getDirectory().empty()) llvm::sys::fs::make_absolute(scope->getDirectory(), path);
  if (llvm::SmallString<128> real; !llvm::sys::fs::real_path(path, real)) path = real;
  file.path = path.str();
  for (const char* folder : {"/include/c++/", "-linux-gnu/c++/", "-linux-gnu/bits/", "/lib/clang/",
                             "/lib/ordo/include/", "/include/gtest/", "/include/gmock/"}) {
    file.library |= path.str().contains(folder);
  }
  file.library |= llvm::sys::path::parent_path(path) == "/usr/include";
  file.atomics = file.library && llvm::is_contained({"atomic", "atomic_base.h", "atomic_wait.h", "stdatomic.h"},
                                                    llvm::sys::path::filename(path));
  return file;
}

bool SourceMap::is_timed_wait(const llvm::DISubprogram* function) {
  const File& home = file(function);
  const llvm::StringRef name = function->getName().ltrim('_');
  return home.library && llvm::sys::path::filename(home.path).starts_with("condition_variable") &&
         (name.starts_with("wait_until") || name.starts_with("wait_for"));
}

const llvm::DILocation* SourceMap::user_location(const llvm::DILocation* location) {
  while (location != nullptr && (location->getLine() == 0 || file(location->getScope()).library)) {
    location = location->getInlinedAt();
  }
  return location;
}

void SourceMap::learn_names(llvm::Function& function) {
  if (function.getSubprogram() == nullptr || file(function.getSubprogram()).library) return;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location == nullptr) continue;
    std::string name = member_used(instruction);
    if (!name.empty()) variables_[{location->getScope(), location->getLine(), location->getColumn()}] = std::move(name);
  }
}

llvm::StringRef SourceMap::variable_at(const llvm::DILocation* location) const {
  const auto found = variables_.find({location->getScope(), location->getLine(), location->getColumn()});
  return found == variables_.end() ? llvm::StringRef() : found->second;
}

std::string variable_name(const llvm::Value& variable) {
  if (const auto* local = llvm::dyn_cast<llvm::Instruction>(&variable)) {
    // Inlining appends ".i"; a parameter's copy is NAME.addr; temporaries are ref.tmp, agg.tmp and the like.
    const auto [name, rest] = without_suffix(*local).split('.');
    return rest.empty() || rest.starts_with("i") || rest.starts_with("addr") ? name.str() : "";
  }
  const std::string name = llvm::demangle(variable.getName());
  if (name.starts_with("guard variable")) return name;
  // C++ calls a function's static f()::name, and C calls it f.name.
  const llvm::StringRef bare = llvm::StringRef(name).split("[abi:").first;
  return bare.substr(bare.find_last_of(":.") + 1).str();
}

}  // namespace ordo::pass
