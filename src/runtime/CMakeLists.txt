find_package(fmt REQUIRED)
find_package(cereal REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG REQUIRED COMPONENTS context)

# Three translation units. The first holds all that each operation of a model goes through, so that it is inlined.
set(operations
  atomics.cpp crashes.cpp dependencies.cpp execution.cpp gaps.cpp hooks.cpp loops.cpp memory.cpp rests.cpp
  retries.cpp shadow.cpp snapshots.cpp symmetry.cpp time.cpp touches.cpp)
set(search
  checker.cpp children.cpp explain.cpp image.cpp layout.cpp recorder.cpp results.cpp search.cpp sites.cpp workers.cpp)
set(library
  library/allocation.cpp library/calendar.cpp library/compiled.cpp library/conditions.cpp library/containers.cpp
  library/environment.cpp library/exceptions.cpp library/formats.cpp library/library.cpp library/locks.cpp
  library/numbers.cpp library/output.cpp library/scheduling.cpp library/signatures.cpp library/sleepers.cpp
  library/strings.cpp library/threads.cpp library/waits.cpp library/wide_atomics.cpp)
foreach(group operations search library)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()

# Objects, not an archive: nothing in the program refers to the hooks, which models find by name.
add_library(ordo_runtime OBJECT ${operations} ${search} ${library})
set_target_properties(ordo_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_options(ordo_runtime PRIVATE -O2)
target_link_libraries(ordo_runtime PUBLIC ordo_exhaustive ordo_relacy Boost::context fmt::fmt ${CMAKE_DL_LIBS}
                                   PRIVATE cereal::cereal)
target_link_options(ordo_runtime INTERFACE
  "LINKER:--export-dynamic-symbol=__ordo_*" "LINKER:--export-dynamic-symbol=__emutls_v.*")

ordo_add_folders(src/runtime/stress src/runtime/gtest)

ordo_add_test(runtime_test SOURCES search_test.cpp loops_test.cpp monitor_test.cpp LIBRARIES ordo_runtime ordo_driver ordo_flags DEPENDS ordo_pass)
if(TARGET runtime_test)
  target_compile_definitions(runtime_test PRIVATE ORDO_SCENARIOS="${CMAKE_CURRENT_SOURCE_DIR}/scenarios")
endif()
