#include "runtime/shadow.h"

#include <sys/mman.h>

namespace ordo::runtime {

namespace {

constexpr int address_bits = 36;
static_assert(arena_size <= std::size_t{1} << address_bits);

template <class T>
T* reserve_array(std::size_t count) {
  return static_cast<T*>(reserve(count * sizeof(T)));
}

}  // namespace

// Copies go past the capacity before anything checks it. Each record, and each entry of the log twice, may be a change.
Shadow::Shadow()
    : cells_(reserve_array<Cell>(arena_size / 8)),
      records_(reserve_array<Record>(2 * capacity)),
      objects_(reserve_array<AtomicObject>(capacity)),
      log_(reserve_array<AtomicAccess>(capacity)),
      journal_(reserve_array<Change>(4 * capacity)),
      journal_end_(journal_) {}

Shadow::~Shadow() {
  munmap(cells_, arena_size / 8 * sizeof(Cell));
  munmap(records_, 2 * sizeof(Record) * capacity);
  munmap(objects_, sizeof(AtomicObject) * capacity);
  munmap(log_, sizeof(AtomicAccess) * capacity);
  munmap(journal_, 4 * sizeof(Change) * capacity);
}

Shadow::Mark Shadow::mark() { return {epoch_ += 2, used_, objects_used_, log_used_, changes(), touched_image_.size()}; }

void Shadow::rewind(const Mark& mark) {
  Change* const first = journal_ + mark.journal;
  for (const Change* change = std::exchange(journal_end_, first); change-- != first;) {
    std::memcpy(change->word, &change->old, sizeof change->old);
  }
  epoch_ = mark.epoch;
  used_ = mark.records;
  objects_used_ = mark.objects;
  log_used_ = mark.log;
  touched_image_.resize(mark.touched_image);
}

// Memory that begins and ends over and over must not use up records, so a word shares a list at most twice an epoch.
Address Shadow::cover_words(const Accessor& who, Kind kind, Address address, Address end) {
  const auto is_replaced = [&](std::uint32_t list) {
    for (; list != 0; list = records_[list].next) {
      const Record& record = records_[list];
      const bool passes = kind == Kind::fresh ? record.kind <= Kind::dead
                                              : record.kind <= Kind::fresh && ordered(who, record.thread, record.time);
      if (record.mask != 0 && !passes) return false;
    }
    return true;
  };
  const std::uint32_t shared = used_;
  if (shared >= capacity) return address;
  const Address begin = address;
  Cell* word = &cells_[(address - abi::image_base) / 8];
  for (std::uint32_t checked = 0; address + 8 <= end; address += 8, ++word) {
    if (word->epoch >= epoch_ && (word->epoch == epoch_ || kind != Kind::dead)) break;
    if (word->head != checked && !is_replaced(checked = word->head)) break;
    if (word->epoch < epoch_) open(*word, epoch_ + 1);
    word->head = shared;
  }
  if (address != begin) records_[used_++] = {0, who.clock[who.thread], who.thread, 0xff, kind};
  return address;
}

bool Shadow::check(const Accessor& who, Conflict::Kind kind, ThreadId thread, engine::Time time, bool wrote,
                   Address address) {
  if (ordered(who, thread, time) || (who.dependent_clock != nullptr && who.dependent_clock[thread] > time)) return true;
  conflict_ = {kind, thread, time, wrote, address};
  return false;
}

bool Shadow::check_log(const Accessor& who, const AtomicObject& object, bool writes, Conflict::Kind kind) {
  for (std::uint32_t i = object.accesses; i != 0; i = log_[i].next) {
    const AtomicAccess& other = log_[i];
    if ((writes || other.wrote) && !check(who, kind, other.thread, other.time, other.wrote, object.address))
      return false;
  }
  return true;
}

// The record of the object's first byte lives on, to give the next object there another name.
void Shadow::retire(Record& record, Address address) {
  const AtomicObject& object = objects_[record.time];
  record.kind = Kind::retired;
  record.mask = object.address / 8 == address / 8 ? 1 << object.address % 8 : 0;
  record.time = (object.name >> address_bits) + 1;
}

bool Shadow::examine(const Accessor& who, Record& record, Kind kind, Address address, std::uint8_t mask) {
  const Address first_byte = (address & ~Address{7}) + std::countr_zero<std::uint8_t>(record.mask & mask);
  switch (record.kind) {
    case Kind::retired:
      return true;
    case Kind::atomic:
      if (kind != Kind::fresh && !check_log(who, objects_[record.time], kind != Kind::read, Conflict::Kind::race)) {
        return false;
      }
      if (kind != Kind::read) retire(record, address);
      return true;
    case Kind::dead:
      // The compiler keeps things of its own on the stack, in places where variables once were.
      if (kind == Kind::fresh || (on_stack(address) && owner_of(address) == who.thread)) {
        record.mask &= ~mask;
        return true;
      }
      conflict_ = {Conflict::Kind::dead, record.thread, record.time, true, first_byte};
      return false;
    default:
      // An order that comes from a dependency is not passed on, so the record stays.
      return check(who, Conflict::Kind::race, record.thread, record.time, record.kind != Kind::read, first_byte);
  }
}

const Conflict* Shadow::access_atomic(const Accessor& who, Address address, std::size_t size, bool writes,
                                      std::uint32_t site, AtomicObject*& object) {
  object = nullptr;
  bool unwritten = true;
  for (Address word = address, end = address + size; word < end; word = (word | 7) + 1) {
    const std::uint8_t mask = bytes_of_word(word, end);
    std::uint8_t fresh = 0;
    for (std::uint32_t i = cell(word).head; i != 0; i = records_[i].next) {
      Record& record = records_[i];
      if ((record.mask & mask) == 0 || record.kind == Kind::retired) continue;
      if (record.kind == Kind::fresh) fresh |= record.mask;
      if (record.kind == Kind::atomic) {
        AtomicObject& other = objects_[record.time];
        if (other.address == address && other.size == size) {
          object = &other;
          continue;
        }
        if (!check_log(who, other, true, Conflict::Kind::mixed_sizes)) return &conflict_;
        unwritten = false;
        retire(record, word);
      } else if (record.kind == Kind::dead ||
                 ((writes || record.kind != Kind::read) && !ordered(who, record.thread, record.time))) {
        if (!examine(who, record, Kind::atomic, word, mask)) return &conflict_;
      }
    }
    unwritten &= (fresh & mask) == mask;
  }

  if (object == nullptr || log_used_ == capacity) [[unlikely]] {
    if (const Conflict* conflict = begin_object(who, address, size, unwritten)) return conflict;
    object = &objects_[objects_used_ - 1];
  }
  log_[log_used_] = {object->accesses, who.clock[who.thread], site, who.thread, writes};
  remember(&object->accesses);
  object->accesses = log_used_++;
  return nullptr;
}

const Conflict* Shadow::begin_object(const Accessor& who, Address address, std::size_t size, bool unwritten) {
  conflict_ = {.kind = Conflict::Kind::out_of_memory};
  if (log_used_ == capacity) return &conflict_;
  engine::Value generation = 0;
  for (std::uint32_t i = cell(address).head; i != 0; i = records_[i].next) {
    Record& record = records_[i];
    if (record.kind != Kind::retired || record.mask != 1 << address % 8) continue;
    generation = record.time;
    record.mask = 0;
  }
  for (Address word = address, end = address + size; word < end; word = (word | 7) + 1) {
    Record* record = add_record(cell(word));
    if (record == nullptr) return &conflict_;
    *record = {record->next, objects_used_, who.thread, bytes_of_word(word, end), Kind::atomic};
  }
  objects_[objects_used_++] = {.address = address,
                               .name = generation << address_bits | (address - abi::image_base),
                               .initial = 0,
                               .accesses = 0,
                               .is_new = true,
                               .uninitialized = unwritten,
                               .shared = false,
                               .first_thread = who.thread,
                               .size = static_cast<std::uint32_t>(size)};
  return nullptr;
}

const Conflict* Shadow::note_write(const Accessor& who, AtomicObject& object, std::uint32_t access) {
  remember(&log_[access].site);
  log_[access].wrote = true;
  for (Address word = object.address, end = word + object.size; word < end; word = (word | 7) + 1) {
    const std::uint8_t mask = bytes_of_word(word, end);
    for (std::uint32_t i = cell(word).head; i != 0; i = records_[i].next) {
      Record& record = records_[i];
      if (record.kind == Kind::read && (record.mask & mask) != 0 && !examine(who, record, Kind::atomic, word, mask)) {
        return &conflict_;
      }
    }
  }
  return nullptr;
}

}  // namespace ordo::runtime
