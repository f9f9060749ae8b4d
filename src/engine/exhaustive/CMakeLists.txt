# One translation unit, so that the graph's small operations are inlined into the search.
add_library(ordo_exhaustive STATIC
  branches.cpp branching.cpp cycles.cpp exhaustive.cpp gaps.cpp graph.cpp load_buffering.cpp needed_rounds.cpp
  revisits.cpp seq_cst.cpp stuck.cpp token.cpp waiting.cpp)
set_target_properties(ordo_exhaustive PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(ordo_exhaustive PRIVATE -O2 $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-msse4.1>)

ordo_add_test(exhaustive_test SOURCES exhaustive_test.cpp LIBRARIES ordo_reference)
