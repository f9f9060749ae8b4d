// Holds a list's callables, of any type and size. Clearing keeps the memory, so a reused list allocates nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include <ordo/detail/job.h>

namespace ordo::detail {

// Memory that never moves, handed out in order and taken back all at once.
class Arena {
 public:
  void* allocate(std::size_t size, std::size_t alignment) {
    while (!std::align(alignment, size, next_, left_)) {
      if (used_ == blocks_.size()) {
        const std::size_t bytes = std::max(size + alignment, blocks_.empty() ? 1024 : 2 * blocks_.back().size);
        blocks_.push_back({std::make_unique_for_overwrite<std::byte[]>(bytes), bytes});
      }
      next_ = blocks_[used_].bytes.get();
      left_ = blocks_[used_++].size;
    }
    left_ -= size;
    return std::exchange(next_, static_cast<std::byte*>(next_) + size);
  }

  void rewind() noexcept { used_ = left_ = 0; }

 private:
  struct Block {
    std::unique_ptr<std::byte[]> bytes;
    std::size_t size;
  };

  std::vector<Block> blocks_;
  std::size_t used_ = 0;
  void* next_ = nullptr;
  std::size_t left_ = 0;
};

class JobStore {
 public:
  JobStore() = default;
  JobStore(const JobStore&) = delete;
  JobStore& operator=(const JobStore&) = delete;
  ~JobStore() { clear(); }

  // If it throws, no job was added.
  template <class Source>
  void add(Source&& source) {
    using Callable = std::decay_t<Source>;
    if constexpr (Job::fits<Callable>) {
      jobs_.emplace_back(std::in_place, std::forward<Source>(source));
    } else {
      using Box = Boxed<Callable>;
      Box* box = ::new (arena_.allocate(sizeof(Box), alignof(Box))) Box(boxes_, std::forward<Source>(source));
      boxes_ = box;
      add([box] { static_cast<void>(std::invoke(box->callable)); });
    }
  }

  Job* data() noexcept { return jobs_.data(); }
  std::size_t size() const noexcept { return jobs_.size(); }

  void clear() noexcept {
    jobs_.clear();
    while (boxes_) std::exchange(boxes_, boxes_->previous)->~AnyBox();
    arena_.rewind();
  }

 private:
  struct AnyBox {
    explicit AnyBox(AnyBox* last) noexcept : previous(last) {}
    virtual ~AnyBox() = default;
    AnyBox* previous;
  };

  template <class Callable>
  struct Boxed final : AnyBox {
    template <class Source>
    Boxed(AnyBox* last, Source&& source) : AnyBox(last), callable(std::forward<Source>(source)) {}
    Callable callable;
  };

  std::vector<Job> jobs_;
  AnyBox* boxes_ = nullptr;
  Arena arena_;
};

}  // namespace ordo::detail
