// Finds races and uses of dead memory, from vector clocks (after FastTrack: Flanagan and Freund, PLDI 2009).
//
// Each 8 bytes of the model have a list of records: the last write of each byte, and the reads since then that no
// other record implies. An atomic object is one record, with a log of its own accesses. A plain write ends it, and
// the next atomic access begins a new object from the value in memory.
//
// Every change since a mark can be undone: a word's list is copied when it is first used after one, and a journal has
// the old contents of all else. Words that one access covers whole may share a list, which is copied in the same way.
#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "engine/engine.h"
#include "runtime/layout.h"

namespace ordo::runtime {

struct Accessor {
  ThreadId thread = 0;
  const engine::Time* clock = nullptr;
  const engine::Time* dependent_clock = nullptr;  // What this one access is ordered after through consume.
};

// The earlier access that forbids the present one.
struct Conflict {
  enum class Kind : std::uint8_t { race, dead, mixed_sizes, out_of_memory };

  Kind kind = Kind::race;
  ThreadId thread = 0;
  engine::Time time = 0;
  bool wrote = false;
  Address address = 0;
};

struct AtomicObject {
  Address address;
  engine::Value name;
  engine::Value initial;  // For the caller to fill in while `is_new`.
  // These eight bytes go into the journal at each access, after which the caller may change them.
  std::uint32_t accesses;  // The newest entry of its log.
  bool is_new;
  bool uninitialized;
  bool shared;  // For the caller to keep.
  ThreadId first_thread;
  std::uint32_t size;
};

class Shadow {
 public:
  enum class Kind : std::uint8_t { read, write, fresh, dead, atomic, retired };

  Shadow();
  ~Shadow();
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  // How far everything is filled. The default is the state before any access.
  struct Mark {
    std::uint32_t epoch = 2;
    std::uint32_t records = 1;
    std::uint32_t objects = 0;
    std::uint32_t log = 1;
    std::size_t journal = 0;
    std::size_t touched_image = 0;
  };

  // Marks cost records, so they stop well before those run out.
  bool can_mark() const { return used_ < capacity / 4; }
  Mark mark();
  // Forgets all accesses since `mark`, and the marks since.
  void rewind(const Mark& mark);
  // Grows with the accesses.
  std::size_t changes() const { return journal_end_ - journal_; }
  // The offsets in the image, in units of 8 bytes, that have been accessed, in the order of their first accesses.
  std::span<const std::uint32_t> touched_image() const { return touched_image_; }

  // Each returns the conflict, if there is one. `kind` is read, write, fresh (memory begins) or dead (it ends).
  template <Kind kind>
  const Conflict* access(const Accessor& who, Address address, std::size_t size) {
    const Address end = address + size;
    if (kind != Kind::read && size >= 16 && address % 8 == 0) address = cover_words(who, kind, address, end);
    for (; address < end; address = (address | 7) + 1) {
      if (!access_word<kind>(who, address, bytes_of_word(address, end))) [[unlikely]]
        return &conflict_;
    }
    return nullptr;
  }
  const Conflict* access_atomic(const Accessor& who, Address address, std::size_t size, bool writes, std::uint32_t site,
                                AtomicObject*& object);
  // The thread's last access to `object` turned out to write.
  const Conflict* note_write(const Accessor& who, AtomicObject& object, std::uint32_t access);

  void for_each_site(const AtomicObject& object, auto visit) const {
    for (std::uint32_t i = object.accesses; i != 0; i = log_[i].next) visit(log_[i].site);
  }

 private:
  struct Cell {
    std::uint32_t epoch;  // Of the last access, or 0; plus 1 if the list is shared.
    std::uint32_t head;
  };
  struct Record {
    std::uint32_t next;
    engine::Time time;  // Atomic: the object's index. Retired: how many objects have begun at its one byte.
    ThreadId thread;
    std::uint8_t mask;
    Kind kind;
  };
  struct AtomicAccess {
    std::uint32_t next;
    engine::Time time;
    std::uint32_t site;  // From here on, eight bytes for the journal.
    ThreadId thread;
    bool wrote;
  };
  struct Change {
    void* word;
    std::uint64_t old;
  };
  static constexpr std::uint32_t capacity = 1 << 27;

  static bool ordered(const Accessor& who, ThreadId thread, engine::Time time) {
    return thread == who.thread || who.clock[thread] > time;
  }

  Cell& cell(Address address) {
    Cell& cell = cells_[(address - abi::image_base) / 8];
    if (cell.epoch == epoch_) return cell;
    open(cell, epoch_);
    for (std::uint32_t* link = &cell.head; *link != 0; link = &records_[used_++].next) {
      records_[used_] = records_[*link];
      *link = used_;
    }
    return cell;
  }

  void open(Cell& cell, std::uint32_t epoch) {
    remember(&cell);
    if (std::exchange(cell.epoch, epoch) == 0 && &cell < cells_ + image_limit / 8) [[unlikely]]
      touched_image_.push_back(&cell - cells_);
  }

  void remember(void* word) {
    journal_end_->word = word;
    std::memcpy(&journal_end_++->old, word, sizeof(Change::old));
  }

  template <Kind kind>
  [[gnu::always_inline]] bool access_word(const Accessor& who, Address address, std::uint8_t mask) {
    Cell& word = cell(address);
    Record* spare = nullptr;
    for (std::uint32_t i = word.head; i != 0; i = records_[i].next) {
      Record& record = records_[i];
      if ((record.mask & mask) != 0 && (kind != Kind::read || record.kind <= Kind::atomic)) {
        if (record.kind <= Kind::fresh && (kind == Kind::fresh || ordered(who, record.thread, record.time))) {
          if (kind != Kind::read || record.kind == Kind::read) record.mask &= ~mask;
        } else if ((kind != Kind::read || record.kind != Kind::read) && !examine(who, record, kind, address, mask)) {
          return false;
        }
      }
      if (record.mask == 0) spare = &record;
    }
    if (spare == nullptr && (spare = add_record(word)) == nullptr) return false;
    *spare = {spare->next, who.clock[who.thread], who.thread, mask, kind};
    return true;
  }

  Record* add_record(Cell& word) {
    if (used_ >= capacity) [[unlikely]] {
      conflict_ = {.kind = Conflict::Kind::out_of_memory};
      return nullptr;
    }
    records_[used_].next = word.head;
    word.head = used_;
    return &records_[used_++];
  }

  // The common case of a long access that is no read. Returns where it stopped.
  Address cover_words(const Accessor& who, Kind kind, Address address, Address end);
  // The rare cases of an access of that kind against `record`. False if they conflict.
  bool examine(const Accessor& who, Record& record, Kind kind, Address address, std::uint8_t mask);
  bool check(const Accessor& who, Conflict::Kind kind, ThreadId thread, engine::Time time, bool wrote, Address address);
  bool check_log(const Accessor& who, const AtomicObject& object, bool writes, Conflict::Kind kind);
  void retire(Record& record, Address address);
  const Conflict* begin_object(const Accessor& who, Address address, std::size_t size, bool unwritten);

  Cell* cells_;
  Record* records_;
  AtomicObject* objects_;
  AtomicAccess* log_;
  Change* journal_;
  Change* journal_end_;
  std::uint32_t epoch_ = 2;
  std::uint32_t used_ = 1;
  std::uint32_t objects_used_ = 0;
  std::uint32_t log_used_ = 1;
  HostVector<std::uint32_t> touched_image_;
  Conflict conflict_;
};

}  // namespace ordo::runtime
