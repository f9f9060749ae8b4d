#include "runtime/image.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>

#include "instrument/opaque.h"
#include "runtime/library/library.h"

namespace ordo::runtime {

Image::Image(const std::filesystem::path& file) {
  void* handle = dlopen(std::filesystem::absolute(file).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) {
    const std::string message = dlerror();
    constexpr std::string_view missing = "undefined symbol: ";
    const std::size_t found = message.find(missing);
    if (found == std::string::npos) throw std::runtime_error("cannot load the model: " + message);
    throw std::runtime_error("`" + demangle(message.substr(found + missing.size())) +
                             "` is not defined in the given files");
  }
  const auto* ends = static_cast<const abi::Module* const*>(dlsym(handle, "__ordo_modules"));
  if (ends == nullptr || !in_arena(address_of(ends))) throw std::runtime_error(file.string() + " is not a model");
  modules_ = {ends[0], ends[1]};
  main_ = reinterpret_cast<Main>(dlsym(handle, "main"));
  if (main_ == nullptr) throw std::runtime_error("the model has no main function");

  for (const abi::Module& module : modules_) {
    for (const auto& [priority, function] : module.constructors) constructors_.emplace(priority, function);
    for (const auto& [priority, function] : module.destructors) destructors_.emplace(-priority, function);
  }
  library_variables_ = static_cast<char*>(dlsym(handle, abi::library_variables));
  bind_imports(handle);
  copy_data();
}

bool Image::follows_dependencies() const {
  return std::ranges::all_of(modules_, [](const abi::Module& module) { return module.follows_dependencies != 0; });
}

// The model is loaded at the address that it was linked for, so its tables hold absolute addresses.
void Image::bind_imports(void* handle) {
  link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  std::map<Elf64_Sxword, Elf64_Xword> tags;
  for (const Elf64_Dyn* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) tags[entry->d_tag] = entry->d_un.d_val;

  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(tags[DT_SYMTAB]);
  for (const auto& [table, size] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    const std::span relocations(reinterpret_cast<const Elf64_Rela*>(tags[table]), tags[size] / sizeof(Elf64_Rela));
    for (const Elf64_Rela& relocation : relocations) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_name == 0 || symbol.st_shndx != SHN_UNDEF) continue;
      const char* name = pointer_to(tags[DT_STRTAB]) + symbol.st_name;
      has_condition_waits_ |= abi::is_condition_wait(name);
      const void* target = resolve_import(name, ELF64_ST_BIND(symbol.st_info) == STB_WEAK);
      if (const std::size_t bytes = size_to_copy(name, target)) target = make_copy(target, bytes);
      *reinterpret_cast<Address*>(relocation.r_offset) = address_of(target) + relocation.r_addend;
    }
  }
}

const void* Image::make_copy(const void* variable, std::size_t size) {
  constexpr std::size_t slot = 16;
  if (const void* copy = copy_of(variable)) return copy;
  const std::size_t offset = sizeof(LibraryStatics) + copies_.size() * slot;
  if (offset + slot > abi::library_variables_size)
    throw std::runtime_error("the model uses too many of the C library's variables");
  return std::memcpy(copies_[variable] = library_variables_ + offset, variable, size);
}

void* Image::copy_of(const void* variable) const {
  const auto found = copies_.find(variable);
  return found == copies_.end() ? nullptr : found->second;
}

void Image::copy_data() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(abi::image_base);
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(abi::image_base + header->e_phoff), header->e_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    data_begin_ = segment.p_vaddr & ~Address{7};
    data_end_ = segment.p_vaddr + segment.p_memsz;
    data_.resize((segment.p_vaddr + segment.p_filesz - data_begin_ + 7) / 8);
    std::memcpy(data_.data(), pointer_to(data_begin_), data_.size() * 8);
  }
}

void Image::restore(std::span<const std::uint32_t> words) const {
  for (const std::uint32_t word : words) {
    const Address address = abi::image_base + Address{word} * 8;
    if (address < data_begin_ || address >= data_end_) continue;
    const std::size_t index = (address - data_begin_) / 8;
    *reinterpret_cast<std::uint64_t*>(address) = index < data_.size() ? data_[index] : 0;
  }
}

}  // namespace ordo::runtime
