// The exhaustive engine against the enumerator, on a program made from the input's bytes.
#include <fuzzer/FuzzedDataProvider.h>

#include "engine/reference/program.h"
#include "oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ordo::reference;
  FuzzedDataProvider input(data, size);
  const Program program = generate([&](int count) { return input.ConsumeIntegralInRange(0, count - 1); });
  const Behaviour explored = explore(program);
  int executions = 0;
  for (const auto& [history, count] : explored.executions) executions += count;
  if (executions > 300) return -1;  // The enumerator would take minutes.
  const Behaviour enumerated = enumerate(program);
  ordo::fuzz::expect(explored == enumerated,
                     describe(program) + describe(explored) + "is not\n" + describe(enumerated));
  return 0;
}
