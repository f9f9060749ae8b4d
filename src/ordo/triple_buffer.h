// Hands the newest complete value from one thread to another; neither ever waits.
//
// One thread at a time may use writer(), and one reader(). Everything that the writer did before a publish is visible
// to the reader once it has fetched that value or a later one. Values that the reader was too slow for are skipped.
// Every call is wait-free. The buffer may be destroyed once both sides have stopped calling it.
//
// Invariant: the writer's slot, the reader's slot and the spare are always three different slots.
#pragma once

#include <atomic>
#include <concepts>
#include <utility>

#include <ordo/detail/processor.h>

namespace ordo {

template <class T>
class TripleBuffer {
 public:
  class alignas(detail::cache_line) Writer {
   public:
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    // The value to fill in place, until the next publish. It starts as some earlier value, not the last one published.
    T& value() noexcept { return buffer_.slots_[back_].value; }

    void publish() noexcept {
      // Release: fetch() must see the value that we just filled.
      // Acquire: the reader's use of the slot that we get back must precede our refill.
      // Weakening either fails models/triple_buffer_reuses_slots.cpp.
      back_ = buffer_.spare_.exchange(back_ | fresh, std::memory_order_acq_rel) & ~fresh;
    }

    // Assigns and publishes. If the assignment throws, nothing is published.
    template <class U = T>
      requires std::assignable_from<T&, U>
    void write(U&& next) {
      value() = std::forward<U>(next);
      publish();
    }

   private:
    friend TripleBuffer;
    explicit Writer(TripleBuffer& buffer) noexcept : buffer_(buffer) {}

    TripleBuffer& buffer_;
    unsigned back_ = 0;
  };

  class alignas(detail::cache_line) Reader {
   public:
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    // Takes the newest value, if one was published since the last fetch, and says whether it did.
    bool fetch() noexcept {
      // Relaxed: only the reader clears `fresh`, so the exchange below finds it too, and that does the ordering.
      if (!(buffer_.spare_.load(std::memory_order_relaxed) & fresh)) return false;
      // Acquire: we must see the value that publish() released.
      // Release: our use of the slot that we hand back must precede the writer's refill.
      // Weakening either fails models/triple_buffer_reuses_slots.cpp.
      front_ = buffer_.spare_.exchange(front_, std::memory_order_acq_rel) & ~fresh;
      return true;
    }

    // The value fetched last, at first the initial one. It is the reader's to change or move from until the next fetch.
    T& value() noexcept { return buffer_.slots_[front_].value; }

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

  struct alignas(detail::cache_line) alignas(T) Slot {
    T value;
  };

  Slot slots_[3];
  alignas(detail::cache_line) std::atomic<unsigned> spare_{2};
  Writer writer_{*this};
  Reader reader_{*this};
};

}  // namespace ordo
