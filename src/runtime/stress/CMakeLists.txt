# `ordo stress`: what is linked into the user's program, and what runs its rounds.
find_package(fmt REQUIRED)
set(resources ${PROJECT_BINARY_DIR}/lib/ordo/stress)

# Without built-ins no loop becomes a call of memset, which ThreadSanitizer would watch.
add_library(ordo_stress_linked STATIC
  linked/atomics.cpp linked/compiled_library.cpp linked/delays.cpp linked/fences.cpp linked/findings.cpp
  linked/heap.cpp linked/round.cpp linked/stale_loads.cpp linked/waits.cpp)
target_compile_options(ordo_stress_linked PRIVATE -O2 -g0 -fno-builtin -U_FORTIFY_SOURCE)
set_target_properties(ordo_stress_linked PROPERTIES PREFIX "" OUTPUT_NAME linked ARCHIVE_OUTPUT_DIRECTORY ${resources})
configure_file(prelude.h ${resources}/prelude.h COPYONLY)

add_library(ordo_stress STATIC failure.cpp flags.cpp server.cpp stress.cpp symbolizer.cpp watchdog.cpp)
target_compile_definitions(ordo_stress PRIVATE ORDO_CLANG_VERSION="${ORDO_CLANG_VERSION}")
target_compile_options(ordo_stress PRIVATE -O1 -Wno-missing-designated-field-initializers)
target_link_libraries(ordo_stress PRIVATE ordo_driver fmt::fmt Threads::Threads)
