// A model's shared object, loaded into this process, with each function that it imports modelled, let through as
// harmless, or refused when it is reached.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "runtime/layout.h"

namespace ordo::runtime {

class Image {
 public:
  // Throws std::runtime_error if the file is no model.
  explicit Image(const std::filesystem::path& file);

  using Main = int (*)(int, char**, char**);
  Main main() const { return main_; }
  std::span<const abi::Module> modules() const { return modules_; }
  // In the order in which they are to run.
  const std::multimap<std::int64_t, void (*)()>& constructors() const { return constructors_; }
  const std::multimap<std::int64_t, void (*)()>& destructors() const { return destructors_; }
  bool follows_dependencies() const;

  // Everything below is constant.
  Address data_begin() const { return data_begin_; }
  // Puts back what those words of the image held when it was loaded.
  void restore(std::span<const std::uint32_t> words) const;

 private:
  void bind_imports(void* handle);
  void copy_data();

  Main main_ = nullptr;
  std::span<const abi::Module> modules_;
  std::multimap<std::int64_t, void (*)()> constructors_;
  std::multimap<std::int64_t, void (*)()> destructors_;
  Address data_begin_ = 0;
  Address data_end_ = 0;
  std::vector<std::uint64_t> data_;  // The rest up to `data_end_` is zero.
};

}  // namespace ordo::runtime
