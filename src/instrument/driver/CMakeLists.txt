# The compile driver and its cache.

# LLVM's utilities, linked statically: loading libLLVM.so would add 10 ms to every run.
find_program(ORDO_LLVM_CONFIG llvm-config-${ORDO_CLANG_VERSION} REQUIRED)
execute_process(COMMAND ${ORDO_LLVM_CONFIG} --includedir --link-static --libfiles object
                OUTPUT_VARIABLE llvm_paths COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_paths UNIX_COMMAND "${llvm_paths}")
list(POP_FRONT llvm_paths llvm_headers)
add_library(ordo_llvm_support INTERFACE)
target_include_directories(ordo_llvm_support SYSTEM INTERFACE ${llvm_headers})
target_link_libraries(ordo_llvm_support INTERFACE ${llvm_paths})
target_link_options(ordo_llvm_support INTERFACE LINKER:--gc-sections)

add_library(ordo_driver STATIC builder.cpp cache.cpp files.cpp inputs.cpp process.cpp sources.cpp symbols.cpp
                               toolchain.cpp)
target_compile_definitions(ordo_driver PRIVATE ORDO_CLANG_VERSION="${ORDO_CLANG_VERSION}")
target_compile_options(ordo_driver PRIVATE -O1)
target_link_libraries(ordo_driver PRIVATE ordo_llvm_support)

add_library(ordo_watch MODULE watch.cpp)
target_compile_options(ordo_watch PRIVATE -O1)
set_target_properties(ordo_watch PROPERTIES
  PREFIX "" OUTPUT_NAME ordo-watch LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ordo)
add_dependencies(ordo_driver ordo_watch)

ordo_add_test(builder_test SOURCES builder_test.cpp LIBRARIES ordo_driver GTest::gmock)
set_source_files_properties(builder_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
