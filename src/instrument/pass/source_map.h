// What the pass knows of the source: whose code a position is in, and what the variables there are called.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include <map>
#include <string>
#include <tuple>

namespace ordo::pass {

class SourceMap {
 public:
  struct File {
    std::string path;      // Absolute, with links resolved.
    bool library = false;  // The standard library, the compiler, the test framework or ordo's overlays.
    bool atomics = false;  // The library's implementation of std::atomic.
  };

  const File& file(const llvm::DIScope* scope);
  // Whether it is part of a condition variable's wait_for or wait_until.
  bool is_timed_wait(const llvm::DISubprogram* function);
  // The innermost position of `location`'s inlining chain that is not in a library, or null.
  const llvm::DILocation* user_location(const llvm::DILocation* location);

  // Must see each function as the front end wrote it.
  void learn_names(llvm::Function& function);
  llvm::StringRef variable_at(const llvm::DILocation* location) const;

 private:
  using Key = std::tuple<const llvm::DIScope*, unsigned, unsigned>;

  std::map<const llvm::DIFile*, File> files_;
  llvm::DenseMap<Key, std::string> variables_;
};

// The source name of a global or local variable; empty for the compiler's temporaries.
std::string variable_name(const llvm::Value& variable);

}  // namespace ordo::pass
