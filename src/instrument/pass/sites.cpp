// Positions and names go into the model as tables (abi.h), so that reports need no debug information.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "instrument/abi.h"
#include "instrument/pass/hooks.h"
#include "instrument/pass/steps.h"

namespace ordo::pass {

namespace {

// The module's sites and their texts, as one block of bytes that needs no relocation.
class SiteTable {
 public:
  SiteTable(llvm::Module& module, SourceMap& sources)
      : sources_(sources),
        byte_(llvm::Type::getInt8Ty(module.getContext())),
        block_(new llvm::GlobalVariable(module, byte_, true, llvm::GlobalValue::ExternalLinkage, nullptr)) {}

  // Null inside a library function that no user's code was inlined around.
  llvm::Constant* of_call(const llvm::CallBase& call, bool has_frame) {
    const llvm::DILocation* innermost = call.getDebugLoc().get();
    const llvm::DILocation* user = sources_.user_location(innermost);
    if (user == nullptr) return nullptr;

    const llvm::Function* callee = call.getCalledFunction();
    const llvm::DISubprogram* entered = callee ? callee->getSubprogram() : nullptr;
    bool only_atomics = true;
    for (const llvm::DILocation* inner = innermost; inner != user; inner = inner->getInlinedAt()) {
      entered = inner->getScope()->getSubprogram();
      only_atomics &= sources_.file(inner->getScope()).atomics || inner->getLine() == 0;
    }
    const llvm::StringRef name = entered && sources_.file(entered).library ? entered->getName() : "";

    abi::Role role = abi::Role::none;
    if (is_atomic(call) && only_atomics) {
      const bool computes = name.contains("fetch_") || name.starts_with("operator+") || name.starts_with("operator-");
      const bool loops = computes && hook_name(call) != "update";
      role = loops || call.hasMetadata(update_loop_mark) ? abi::Role::update_loop : abi::Role::atomic;
    } else if (call.hasMetadata(capture_mark)) {
      role = abi::Role::capture;
    } else if (innermost == user && callee != nullptr && callee->isDeclaration()) {
      role = abi::Role::direct_call;
    } else if (name.starts_with("lock<") || name.starts_with("scoped_lock")) {
      role = abi::Role::multi_lock;
    }
    return address(add(user, name.split('<').first, role, has_frame));
  }

  llvm::Constant* of_variable(const llvm::Value& variable, llvm::Type* type, const llvm::DataLayout& layout) {
    abi::Site site{};
    site.variable_offset = text(variable_name(variable));
    if (type->isArrayTy()) site.stride = layout.getTypeAllocSize(type->getArrayElementType());
    sites_.push_back(site);
    return address(sites_.size() - 1);
  }

  std::size_t size() const { return sites_.size(); }

  llvm::Constant* finish() {
    const auto texts_start = static_cast<std::int32_t>(sites_.size() * sizeof(abi::Site));
    for (std::size_t i = 0; i < sites_.size(); ++i) {
      abi::Site& site = sites_[i];
      for (std::int32_t* offset :
           {&site.file_offset, &site.function_offset, &site.variable_offset, &site.callee_offset}) {
        if (*offset != 0) *offset += texts_start - static_cast<std::int32_t>(i * sizeof(abi::Site));
      }
    }
    const std::string bytes = std::string(reinterpret_cast<const char*>(sites_.data()), texts_start) + texts_;
    llvm::Constant* contents = llvm::ConstantDataArray::getString(byte_->getContext(), bytes, false);
    auto* block = new llvm::GlobalVariable(*block_->getParent(), contents->getType(), true,
                                           llvm::GlobalValue::PrivateLinkage, contents, "ordo.sites");
    block->setAlignment(llvm::Align(sizeof(abi::Site)));
    block_->replaceAllUsesWith(block);
    block_->eraseFromParent();
    return block;
  }

 private:
  static bool is_atomic(const llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    return llvm::is_contained({"load", "store", "update", "compare_exchange", "fence"}, hook_name(call)) ||
           (callee && callee->getName().starts_with("__atomic_") && callee->getName() != "__atomic_is_lock_free");
  }

  std::size_t add(const llvm::DILocation* location, llvm::StringRef callee, abi::Role role, bool has_frame) {
    const std::int32_t callee_text = text(callee);
    const auto known = index_.find({location, callee_text, role});
    if (known != index_.end()) return known->second;

    const llvm::DILocation* outer = sources_.user_location(location->getInlinedAt());
    const std::size_t caller = outer ? add(outer, "", abi::Role::none, has_frame) : sites_.size();
    abi::Site site{};
    site.file_offset = text(sources_.file(location->getScope()).path);
    site.function_offset = text(location->getScope()->getSubprogram()->getName());
    site.variable_offset = text(sources_.variable_at(location));
    site.callee_offset = callee_text;
    site.caller_offset = -static_cast<std::int32_t>((sites_.size() - caller) * sizeof(abi::Site));
    site.line = location->getLine();
    site.column = location->getColumn();
    site.role = role;
    site.has_frame = has_frame;
    sites_.push_back(site);
    return index_[{location, callee_text, role}] = sites_.size() - 1;
  }

  std::int32_t text(llvm::StringRef text) {
    if (text.empty()) return 0;
    const auto [entry, fresh] = text_offsets_.try_emplace(text, texts_.size());
    if (fresh) texts_.append(text).push_back('\0');
    return entry->second;
  }

  llvm::Constant* address(std::size_t index) const {
    auto* offset = llvm::ConstantInt::get(llvm::Type::getInt64Ty(byte_->getContext()), index * sizeof(abi::Site));
    return llvm::ConstantExpr::getGetElementPtr(byte_, block_, offset);
  }

  SourceMap& sources_;
  llvm::Type* byte_;
  llvm::GlobalVariable* block_;
  std::vector<abi::Site> sites_;
  std::map<std::tuple<const llvm::DILocation*, std::int32_t, abi::Role>, std::size_t> index_;
  std::string texts_ = std::string(1, '\0');
  llvm::StringMap<std::int32_t> text_offsets_;
};

bool needs_frame(const llvm::CallBase& call) {
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call)) return intrinsic->doesNotReturn();
  return !is_marker(call) &&
         !llvm::is_contained({"begin_scope", "begin_argument", "will_repeat", "before_wait", "leave_loop", "mix",
                              "label_at", "set_label", "copy_labels", "blocked"},
                             hook_name(call));
}

// Keeps `__ordo_frame` pointing at a frame of this function while it runs. Returns where the site goes.
llvm::Value* push_frame(llvm::Function& function) {
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Value* top = runtime_variable(*function.getParent(), "frame", pointer);
  llvm::Value* frame = builder.CreateAlloca(llvm::ArrayType::get(pointer, 2));
  llvm::Value* parent = builder.CreateLoad(pointer, top);
  builder.CreateStore(llvm::Constant::getNullValue(pointer), frame);
  builder.CreateStore(parent, builder.CreateConstGEP1_32(pointer, frame, 1));
  builder.CreateStore(frame, top);
  for (llvm::BasicBlock& block : function) {
    if (block.isLandingPad()) llvm::IRBuilder<>(&block, block.getFirstInsertionPt()).CreateStore(frame, top);
    if (!llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(block.getTerminator())) continue;
    llvm::Instruction* tail_call = block.getTerminatingMustTailCall();
    llvm::IRBuilder<>(tail_call ? tail_call : block.getTerminator()).CreateStore(parent, top);
  }
  return frame;
}

void add_sites(llvm::Function& function, SiteTable& table, SourceMap& sources) {
  std::vector<llvm::CallBase*> calls;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) calls.push_back(call);
  }
  // An exception skips the pops of the frames that it leaves, so whoever stops it needs a frame to go back to.
  const bool has_frame = function.hasPersonalityFn() || llvm::any_of(calls, [&](const llvm::CallBase* call) {
                           return needs_frame(*call) && sources.user_location(call->getDebugLoc().get());
                         });
  llvm::Value* frame = has_frame ? push_frame(function) : nullptr;
  for (llvm::CallBase* call : calls) {
    if (hook_name(*call) == "begin_scope") {
      const auto& variable = *llvm::cast<llvm::AllocaInst>(call->getArgOperand(0));
      call->setArgOperand(2, table.of_variable(variable, variable.getAllocatedType(), function.getDataLayout()));
    } else if (is_marker(*call)) {
      if (llvm::Constant* site = table.of_call(*call, has_frame)) call->setArgOperand(2, site);
    } else if (has_frame && needs_frame(*call) && !call->isMustTailCall()) {
      llvm::Constant* site = table.of_call(*call, has_frame);
      llvm::IRBuilder<> builder(call);
      builder.CreateStore(site ? site : llvm::Constant::getNullValue(builder.getPtrTy()), frame);
    }
  }
}

void append_table(llvm::Module& module, llvm::ArrayRef<llvm::Constant*> rows, std::vector<llvm::Constant*>& fields) {
  llvm::Constant* contents = llvm::ConstantStruct::getAnon(module.getContext(), rows);
  fields.push_back(
      new llvm::GlobalVariable(module, contents->getType(), true, llvm::GlobalValue::PrivateLinkage, contents));
  fields.push_back(llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), rows.size()));
}

std::vector<llvm::Constant*> take_structors(llvm::Module& module, llvm::StringRef list_name) {
  std::vector<llvm::Constant*> rows;
  llvm::GlobalVariable* list = module.getNamedGlobal(list_name);
  if (list == nullptr) return rows;
  for (const llvm::Use& use : list->getInitializer()->operands()) {
    auto* entry = llvm::cast<llvm::Constant>(use.get());
    const std::uint64_t priority = llvm::cast<llvm::ConstantInt>(entry->getOperand(0))->getZExtValue();
    // An inline variable's initialiser may be dropped with its group; its guard makes a second copy harmless.
    if (auto* function = llvm::dyn_cast<llvm::Function>(entry->getOperand(1))) function->setComdat(nullptr);
    rows.push_back(
        llvm::ConstantStruct::getAnon({llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), priority),
                                       entry->getAggregateElement(1)}));
  }
  list->eraseFromParent();
  return rows;
}

void export_module(llvm::Module& module, llvm::ArrayRef<llvm::Constant*> fields) {
  llvm::Constant* contents = llvm::ConstantStruct::getAnon(fields);
  auto* record =
      new llvm::GlobalVariable(module, contents->getType(), false, llvm::GlobalValue::PrivateLinkage, contents);
  record->setSection("ordo_modules");
  record->setAlignment(llvm::Align(alignof(abi::Module)));
  llvm::appendToUsed(module, record);

  llvm::Type* byte = llvm::Type::getInt8Ty(module.getContext());
  llvm::Constant* ends = llvm::ConstantStruct::getAnon(
      {module.getOrInsertGlobal("__start_ordo_modules", byte), module.getOrInsertGlobal("__stop_ordo_modules", byte)});
  new llvm::GlobalVariable(module, ends->getType(), true, llvm::GlobalValue::WeakAnyLinkage, ends, "__ordo_modules");
}

}  // namespace

void describe_module(llvm::Module& module, SourceMap& sources, bool follows_dependencies) {
  std::vector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclarationForLinker() && !variable.isConstant() && !variable.isThreadLocal() &&
        !variable.getName().starts_with("llvm.")) {
      variables.push_back(&variable);
    }
  }

  SiteTable table(module, sources);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) add_sites(function, table, sources);
  }
  llvm::Type* word = llvm::Type::getInt64Ty(module.getContext());
  const llvm::DataLayout& layout = module.getDataLayout();
  std::vector<llvm::WeakTrackingVH> globals;
  for (llvm::GlobalVariable* variable : variables) {
    if (!variable->hasSection()) variable->setAlignment(std::max(layout.getPreferredAlign(variable), llvm::Align(8)));
    globals.emplace_back(llvm::ConstantStruct::getAnon(
        {variable, llvm::ConstantInt::get(word, layout.getTypeAllocSize(variable->getValueType())),
         table.of_variable(*variable, variable->getValueType(), layout)}));
  }

  std::vector<llvm::Constant*> fields{table.finish(), llvm::ConstantInt::get(word, table.size())};
  append_table(module, llvm::map_to_vector(globals, [](llvm::Value* row) { return llvm::cast<llvm::Constant>(row); }),
               fields);
  append_table(module, take_structors(module, "llvm.global_ctors"), fields);
  append_table(module, take_structors(module, "llvm.global_dtors"), fields);
  fields.push_back(llvm::ConstantInt::get(word, follows_dependencies));
  export_module(module, fields);
}

}  // namespace ordo::pass
