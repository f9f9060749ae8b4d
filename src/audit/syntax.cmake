# The part of the audit that reads and edits text. The fuzzers build it without the rest of the tool.
include_guard(GLOBAL)
find_package(fmt REQUIRED)
find_program(ORDO_LLVM_CONFIG llvm-config-${ORDO_CLANG_VERSION} REQUIRED)
execute_process(COMMAND ${ORDO_LLVM_CONFIG} --includedir --libdir --link-static --libfiles frontendopenmp
                OUTPUT_VARIABLE llvm_paths COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_paths UNIX_COMMAND "${llvm_paths}")
list(POP_FRONT llvm_paths llvm_headers llvm_libraries)

set(syntax_sources atomic_syntax.cpp diff.cpp evidence_token.cpp lattice.cpp operator_rewrite.cpp origin.cpp
                   source_file.cpp statements.cpp)
list(TRANSFORM syntax_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_library(ordo_audit_syntax STATIC ${syntax_sources})
set_target_properties(ordo_audit_syntax PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(ordo_audit_syntax PRIVATE -O1)
target_include_directories(ordo_audit_syntax SYSTEM PUBLIC ${llvm_headers})
# Static archives: loading libclang-cpp.so would slow every start of ordo.
target_link_libraries(ordo_audit_syntax PUBLIC fmt::fmt
                      PRIVATE ${llvm_libraries}/libclangLex.a ${llvm_libraries}/libclangBasic.a ${llvm_paths})
target_link_options(ordo_audit_syntax INTERFACE LINKER:--gc-sections)
