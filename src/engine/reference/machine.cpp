#include "engine/reference/machine.h"

namespace ordo::reference {

using engine::Action;
using engine::Operation;
using engine::Value;

namespace {

// A mutex's word also carries a mark, which stands for plain data that the mutex protects.
constexpr Value locked = 2;
constexpr Value all = ~Value{0};

Value mark_bit(int mutex) { return Value{1} << mutex; }

}  // namespace

void Machine::skip() {
  while (!done() && (*code_)[next_].code == Code::skip_if) {
    const Instruction& branch = (*code_)[next_++];
    if (last_ == Value(branch.expected)) next_ += branch.value;
  }
}

const Instruction* Machine::plain_access() const {
  if (done()) return nullptr;
  const Instruction& instruction = (*code_)[next_];
  return instruction.code == Code::read_plain || instruction.code == Code::write_plain ? &instruction : nullptr;
}

Operation Machine::operation() const {
  const Instruction& instruction = (*code_)[next_];
  Operation operation{.action = Action::update,
                      .order = instruction.order,
                      .failure_order = instruction.failure_order,
                      .location = Value(instruction.location),
                      .operand = Value(instruction.value)};
  Code code = instruction.code;
  if (code == Code::await_locked) code = phase_ == 0 ? Code::lock : Code::unlock;
  switch (code) {
    case Code::await_match:
      if (phase_ == 1) operation.location = instruction.expected;
      [[fallthrough]];
    case Code::load:
    case Code::await:
      operation.action = Action::load;
      break;
    case Code::store:
      operation.action = Action::store;
      break;
    case Code::fence:
      operation.action = Action::fence;
      break;
    case Code::add:
      operation.update = engine::Update::add;
      break;
    case Code::spin_lock:
      operation.operand = 1;
      break;
    case Code::compare_exchange:
    case Code::weak_compare_exchange:
      operation.weak = code == Code::weak_compare_exchange;
      operation.guard = {all, Value(instruction.expected), true};
      break;
    case Code::retry:
      if (phase_ == 0)
        return {.action = Action::load, .order = instruction.failure_order, .location = operation.location};
      operation.weak = instruction.expected == 0;
      operation.guard = {all, last_, true};
      operation.operand += last_;
      break;
    case Code::lock:
      return {.action = Action::update,
              .order = Order::acquire,
              .update = engine::Update::bit_or,
              .blocking = true,
              .lock = true,
              .location = operation.location,
              .operand = locked,
              .guard = {locked, 0, true}};
    case Code::unlock:
      return {.action = Action::store,
              .order = Order::release,
              .lock = true,
              .location = operation.location,
              .operand = operation.operand | ((marked_ & mark_bit(instruction.location)) != 0)};
    default:
      break;
  }
  return operation;
}

int Machine::advance(Value read, bool wrote, const std::string& source) {
  const Instruction& instruction = (*code_)[next_];
  const Code code = instruction.code;
  if (phase_ == 0) history_before_round_ = history_.size();
  const bool reads =
      plain_access() == nullptr && (operation().action == Action::load || operation().action == Action::update);
  if (reads) history_ += std::to_string(read) + "<" + source + (wrote ? "! " : " ");
  if (reads && operation().lock) marked_ = (marked_ & ~mark_bit(instruction.location)) | read << instruction.location;

  bool leaves = true;
  if (code == Code::await) leaves = read != Value(instruction.expected);
  if (code == Code::spin_lock) leaves = read != 1;
  if (code == Code::retry) leaves = wrote;
  if (code == Code::await_match) leaves = read == last_;
  if (code == Code::await_locked) leaves = last_ == 1;
  if (reads) last_ = read;

  const int length = code >= Code::retry ? 2 : 1;
  if (++phase_ < length) return 0;
  phase_ = 0;
  if (!leaves) {
    history_.resize(history_before_round_);
    return length;
  }
  ++next_;
  skip();
  return 0;
}

}  // namespace ordo::reference
