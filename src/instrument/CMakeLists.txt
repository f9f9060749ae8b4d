find_package(fmt REQUIRED)
find_program(ORDO_LLVM_CONFIG llvm-config-${ORDO_CLANG_VERSION} REQUIRED)
execute_process(COMMAND ${ORDO_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_includes OUTPUT_STRIP_TRAILING_WHITESPACE)
set(resources ${PROJECT_BINARY_DIR}/lib/ordo)

add_library(ordo_flags STATIC flags.cpp)
target_link_libraries(ordo_flags PRIVATE fmt::fmt)

# Clang supplies LLVM's symbols when it loads the plugin. One translation unit reads LLVM's headers once.
add_library(ordo_pass MODULE
  pass/accesses.cpp pass/atomics.cpp pass/dependencies.cpp pass/loops.cpp pass/machine.cpp pass/outside.cpp
  pass/plugin.cpp pass/retries.cpp pass/scopes.cpp pass/simplify.cpp pass/sites.cpp pass/source_map.cpp)
target_include_directories(ordo_pass SYSTEM PRIVATE ${llvm_includes})
target_compile_options(ordo_pass PRIVATE -O1 -fno-exceptions -fvisibility=hidden)
set_target_properties(ordo_pass PROPERTIES
  PREFIX "" OUTPUT_NAME ordo-pass LIBRARY_OUTPUT_DIRECTORY ${resources} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

file(GLOB_RECURSE overlays CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*)
foreach(overlay IN LISTS overlays)
  configure_file(${overlay} ${resources}/${overlay} COPYONLY)
endforeach()
configure_file(../ordo/model.h ${resources}/include/ordo/model.h COPYONLY)

ordo_add_folders(src/instrument/driver)
