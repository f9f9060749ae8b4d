// Hands the newest complete value from one thread to another; neither ever waits.
//
// One thread at a time may use writer(), and one reader(). Everything that the writer did before a publish is visible
// to the reader once it has fetched that value or a later one. Values that the reader was too slow for are skipped.
// Every call is wait-free. The buffer may be destroyed once both sides have stopped calling it.
//
// Swapping a slot is a read-modify-write, which costs more than copying a small value. So a slot has room for
// `Appends` further values, and write() adds to the slot that it published last, with a plain store, until that is
// full.
//
// Invariant: the writer's slot, the reader's slot and the spare are always three different slots. The slot that was
// published last is the spare or the reader's, and the writer touches only the part of it that is not published yet.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include <ordo/detail/processor.h>

namespace ordo {

// A slot holds up to eight values in up to 512 bytes.
template <class T>
inline constexpr unsigned default_appends =
    std::is_trivially_copyable_v<T> ? std::clamp(unsigned{512 / sizeof(T)}, 1U, 8U) - 1 : 0;

template <class T, unsigned Appends = default_appends<T>>
class TripleBuffer {
  static_assert(Appends == 0 || std::is_trivially_copyable_v<T>, "only trivially copyable values can be appended");

 public:
  class alignas(detail::cache_line) Writer {
   public:
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    // The value to fill in place, until the next publish. It starts as some earlier value, not the last one published.
    T& value() noexcept {
      appended_ = Appends;  // The caller may take what it finds here as its own, so the next publish must swap it.
      return buffer_.slots_[back_].first;
    }

    void publish() noexcept {
      // Relaxed: the exchange publishes it.
      if constexpr (Appends > 0) buffer_.appended_[back_].store(0, std::memory_order_relaxed);
      appended_ = 0;
      published_ = back_;
      // Release: fetch() must see the value that we just filled.
      // Acquire: the reader's use of the slot that we get back must precede our refill.
      // Weakening either fails models/triple_buffer_reuses_slots.cpp.
      back_ = buffer_.spare_.exchange(back_ | fresh, std::memory_order_acq_rel) & ~fresh;
    }

    // Assigns and publishes. If the assignment throws, nothing is published.
    template <class U = T>
      requires std::assignable_from<T&, U>
    void write(U&& next) {
      if constexpr (Appends > 0 && std::is_trivially_assignable_v<T&, U> && std::is_trivially_constructible_v<T, U>) {
        if (appended_ < Appends) return append(std::forward<U>(next));
      }
      value() = std::forward<U>(next);
      publish();
    }

   private:
    friend TripleBuffer;
    explicit Writer(TripleBuffer& buffer) noexcept : buffer_(buffer) {}

    template <class U>
    void append(U&& next) noexcept {
      const unsigned slot = published_, index = appended_++;
      ::new (static_cast<void*>(&buffer_.slots_[slot].later[index])) T(std::forward<U>(next));
      // Release: fetch() must see the value that we just added.
      // Weakening it fails models/triple_buffer_reuses_slots.cpp.
      buffer_.appended_[slot].store(index + 1, std::memory_order_release);
    }

    TripleBuffer& buffer_;
    unsigned back_ = 0;
    unsigned published_ = 1;
    unsigned appended_ = Appends;  // To the slot `published_`.
  };

  class alignas(detail::cache_line) Reader {
   public:
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    // Takes the newest value, if one was published since the last fetch, and says whether it did.
    bool fetch() noexcept {
      const T* const before = value_;
      // Relaxed: only the reader clears `fresh`, so the exchange below finds it too, and that does the ordering.
      if (buffer_.spare_.load(std::memory_order_relaxed) & fresh) {
        // Acquire: we must see the value that publish() released.
        // Release: our use of the slot that we hand back must precede the writer's refill.
        // Weakening either fails models/triple_buffer_reuses_slots.cpp.
        front_ = buffer_.spare_.exchange(front_, std::memory_order_acq_rel) & ~fresh;
        value_ = std::addressof(buffer_.slots_[front_].first);
      }
      if constexpr (Appends > 0) {
        // Acquire: we must see the value that append() released.
        // Weakening it fails models/triple_buffer_reuses_slots.cpp.
        if (const unsigned count = buffer_.appended_[front_].load(std::memory_order_acquire)) {
          value_ = std::launder(reinterpret_cast<T*>(&buffer_.slots_[front_].later[count - 1]));
        }
      }
      return value_ != before;
    }

    // The value fetched last, at first the initial one. It is the reader's to change or move from until the next fetch.
    T& value() noexcept { return *value_; }

    // Fetches, and returns the newest value whether it is new or not.
    T& read() noexcept {
      fetch();
      return value();
    }

   private:
    friend TripleBuffer;
    explicit Reader(TripleBuffer& buffer) noexcept : buffer_(buffer) {}

    TripleBuffer& buffer_;
    unsigned front_ = 1;
    T* value_ = std::addressof(buffer_.slots_[front_].first);
  };

  TripleBuffer()
    requires std::default_initializable<T>
      : slots_{{T()}, {T()}, {T()}} {}

  explicit TripleBuffer(const T& initial) : slots_{{initial}, {initial}, {initial}} {}

  // Fills each slot with the result of make(), for types with neither a default nor a copy constructor.
  template <std::invocable Make>
  TripleBuffer(std::in_place_t, Make make) : slots_{{make()}, {make()}, {make()}} {}

  Writer& writer() noexcept { return writer_; }
  Reader& reader() noexcept { return reader_; }

 private:
  static constexpr unsigned fresh = 4;  // Set in spare_ while the spare holds a value that the reader has not taken.

  struct Room {
    alignas(T) std::byte bytes[sizeof(T)];
  };

  struct alignas(detail::cache_line) alignas(T) Slot {
    T first;
    std::array<Room, Appends> later{};
  };

  Slot slots_[3];
  alignas(detail::cache_line) std::atomic<unsigned> spare_{2};
  std::atomic<unsigned> appended_[3] = {};  // How many of each slot's later values are published.
  Writer writer_{*this};
  Reader reader_{*this};
};

}  // namespace ordo
