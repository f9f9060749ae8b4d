// The global symbols of an object file.
#include "instrument/driver/symbols.h"

#include <llvm/Object/ELF.h>

#include <stdexcept>
#include <utility>

namespace ordo::driver {
namespace {

template <typename T>
T checked(llvm::Expected<T> value) {
  if (!value) throw std::runtime_error("the compiler wrote no usable object file: " + toString(value.takeError()));
  return std::move(*value);
}

}  // namespace

Symbols read_symbols(std::string_view object) {
  const auto file = checked(llvm::object::ELF64LEFile::create(object));
  Symbols symbols;
  for (const auto& section : checked(file.sections())) {
    if (section.sh_type != llvm::ELF::SHT_SYMTAB) continue;
    const llvm::StringRef names = checked(file.getStringTableForSymtab(section));
    for (const auto& symbol : checked(file.symbols(&section))) {
      if (!symbol.isExternal()) continue;
      (symbol.isUndefined() ? symbols.undefined : symbols.defined).insert(checked(symbol.getName(names)).str());
    }
  }
  return symbols;
}

}  // namespace ordo::driver
