// Any text as a replay token: it is refused, or the engine follows it to an execution that the program really has.
#include "engine/reference/program.h"
#include "oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ordo::reference;
  using enum ordo::Order;
  static const Program program{
      {{Code::store, 0, seq_cst, 1}, {Code::load, 1, seq_cst}, {Code::weak_compare_exchange, 0, acq_rel, 2, 1}},
      {{Code::store, 1, seq_cst, 1}, {Code::load, 0, seq_cst}, {Code::add, 0, relaxed, 4}}};
  static const Behaviour allowed = enumerate(program);

  const std::optional<std::string> execution = replay(program, {reinterpret_cast<const char*>(data), size});
  ordo::fuzz::expect(!execution || allowed.executions.contains(*execution), execution.value_or("") + " is forbidden");
  return 0;
}
