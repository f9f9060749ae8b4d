find_package(fmt REQUIRED)
find_package(cereal REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG REQUIRED COMPONENTS context)

# Objects, not an archive: nothing in the program refers to the hooks, which models find by name.
add_library(ordo_runtime OBJECT
  atomics.cpp crashes.cpp dependencies.cpp execution.cpp hooks.cpp loops.cpp memory.cpp shadow.cpp time.cpp
  checker.cpp children.cpp explain.cpp image.cpp layout.cpp recorder.cpp results.cpp search.cpp sites.cpp workers.cpp
  library/allocation.cpp library/containers.cpp library/environment.cpp library/exceptions.cpp library/library.cpp
  library/locks.cpp library/output.cpp library/strings.cpp library/threads.cpp library/waits.cpp
  library/wide_atomics.cpp)
# The first batch is what every operation of a model goes through, and is inlined as one unit.
set_target_properties(ordo_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
target_compile_options(ordo_runtime PRIVATE -O2)
target_link_libraries(ordo_runtime PUBLIC ordo_exhaustive ordo_relacy Boost::context fmt::fmt ${CMAKE_DL_LIBS}
                                   PRIVATE cereal::cereal)
target_link_options(ordo_runtime INTERFACE
  "LINKER:--export-dynamic-symbol=__ordo_*" "LINKER:--export-dynamic-symbol=__emutls_v.*")

ordo_add_folders(src/runtime/stress src/runtime/gtest)
