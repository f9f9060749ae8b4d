# The libFuzzer targets. `fuzzers` builds them all.
add_custom_target(fuzzers)

# ordo_add_fuzzer(NAME LIBRARY...)
# Builds NAME_fuzzer.cpp into bin/NAME_fuzzer, and adds a test that replays corpus/NAME and then fuzzes briefly.
function(ordo_add_fuzzer name)
  set(target ${name}_fuzzer)
  set(findings ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_executable(${target} ${target}.cpp)
  target_compile_options(${target} PRIVATE -O1)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE ${ARGN})
  add_dependencies(fuzzers ${target})

  # libFuzzer writes what it finds into the first folder, which keeps the source tree clean.
  file(MAKE_DIRECTORY ${findings})
  add_test(NAME ${target} COMMAND ${target} -seed=1 -max_total_time=5 -timeout=60 -verbosity=0 -print_funcs=0
                                  -print_final_stats=1 ${findings} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  set_tests_properties(${target} PROPERTIES LABELS fuzz TIMEOUT 300)
endfunction()

ordo_add_fuzzer(job_list ordo::primitives)
ordo_add_fuzzer(obj ordo_raster_files)
ordo_add_fuzzer(triangle ordo_raster ordo_raster_reference)

include(${PROJECT_SOURCE_DIR}/src/audit/syntax.cmake)
ordo_add_fuzzer(audit_syntax ordo_audit_syntax)

ordo_add_folders(src/engine/exhaustive src/engine/reference)
ordo_add_fuzzer(engine ordo_reference)
ordo_add_fuzzer(token ordo_reference)
