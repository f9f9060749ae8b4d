// A model's shared object, loaded into this process, with each function that it imports modelled, let through as
// harmless, or refused when it is reached.
#pragma once

#include <array>
#include <ctime>
#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "runtime/layout.h"

namespace ordo::runtime {

struct LibraryStatics {
  std::tm time;                    // Of gmtime and localtime.
  std::array<char, 32> time_text;  // Of asctime and ctime.
  char rand48;                     // Stands for the state of drand48.
  char* next_token;                // Of strtok.
  void* default_resource;          // Of std::pmr.
};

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
  bool has_condition_waits() const { return has_condition_waits_; }

  // The model's own copy of a variable of the C library, or null if it does not use that one.
  void* copy_of(const void* variable) const;
  // Memory among the model's globals for what the C library keeps to itself.
  LibraryStatics& library_statics() const { return *reinterpret_cast<LibraryStatics*>(library_variables_); }

  // Everything below is constant.
  Address data_begin() const { return data_begin_; }
  // Puts back what those words of the image held when it was loaded.
  void restore(std::span<const std::uint32_t> words) const;

 private:
  void bind_imports(void* handle);
  const void* make_copy(const void* variable, std::size_t size);
  void copy_data();

  Main main_ = nullptr;
  bool has_condition_waits_ = false;
  std::span<const abi::Module> modules_;
  std::multimap<std::int64_t, void (*)()> constructors_;
  std::multimap<std::int64_t, void (*)()> destructors_;
  char* library_variables_ = nullptr;
  std::map<const void*, char*> copies_;
  Address data_begin_ = 0;
  Address data_end_ = 0;
  std::vector<std::uint64_t> data_;  // The rest up to `data_end_` is zero.
};

}  // namespace ordo::runtime
