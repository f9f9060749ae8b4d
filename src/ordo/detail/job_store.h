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
  // A function and three words. A callable that fits and can be copied as bytes lives in them; any other, in the arena.
  class alignas(4 * sizeof(void*)) Job {
   public:
    template <class Callable>
    static constexpr bool fits = sizeof(Callable) <= 3 * sizeof(void*) && alignof(Callable) <= alignof(void*) &&
                                 std::is_trivially_copyable_v<Callable>;

    template <class Callable, class Source>
    Job(std::in_place_type_t<Callable>, Source&& source)
        : call_([](void* bytes) { static_cast<void>(std::invoke(*std::launder(static_cast<Callable*>(bytes)))); }) {
      ::new (static_cast<void*>(bytes_)) Callable(std::forward<Source>(source));
    }

    void operator()() { call_(bytes_); }

   private:
    void (*call_)(void*);
    alignas(void*) std::byte bytes_[3 * sizeof(void*)];
  };

  JobStore() = default;
  JobStore(const JobStore&) = delete;
  JobStore& operator=(const JobStore&) = delete;
  ~JobStore() { clear(); }

  // If it throws, no job was added.
  template <class Source>
  void add(Source&& source) {
    using Callable = std::decay_t<Source>;
    if constexpr (Job::fits<Callable>) {
      jobs_.emplace_back(std::in_place_type<Callable>, std::forward<Source>(source));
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
