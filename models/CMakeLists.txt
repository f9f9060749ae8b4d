# The models, and the examples in the primitives' manual pages. Each is an ordinary program, so CTest also runs it
# natively, many times over. The pitfalls are not run natively: what a broken program does there is luck.
file(GLOB claims CONFIGURE_DEPENDS *.cpp)
file(GLOB pitfalls CONFIGURE_DEPENDS pitfalls/*.cpp)

# Unoptimised code compiles fastest and shows a sanitizer every access.
add_compile_options(-O0 -UNDEBUG)
link_libraries(ordo::primitives)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(ordo_add_native_runs name source)
  add_executable(${name} ${source})
  add_test(NAME ${name} COMMAND sh -c [[for run in $(seq 40); do "$0" || exit; done]] $<TARGET_FILE:${name}>)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

foreach(source IN LISTS claims)
  cmake_path(GET source STEM name)
  ordo_add_native_runs(model_${name} ${source})
endforeach()
add_library(pitfalls OBJECT EXCLUDE_FROM_ALL ${pitfalls})  # Gives clang-tidy their flags.

if(NOT ORDO_SANITIZE)
  foreach(page triple-buffer fetch-lock signal striped-locks job-system thread-pool)
    set(manual ${PROJECT_SOURCE_DIR}/docs/${page}.md)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
    file(READ ${manual} text)
    if(NOT text MATCHES "```cpp\r?\n([^`]*)```")
      message(FATAL_ERROR "${manual} has no example")
    endif()
    set(example ${CMAKE_CURRENT_BINARY_DIR}/${page}.cpp)
    file(CONFIGURE OUTPUT ${example} CONTENT "@CMAKE_MATCH_1@" @ONLY)
    ordo_add_native_runs(example_${page} ${example})
    list(APPEND examples ${example})
  endforeach()
  add_test(NAME examples_compile_with_gcc
           COMMAND g++ -std=c++20 -Wall -Wextra -Wpedantic -Wshadow -Werror -fsyntax-only -I${PROJECT_SOURCE_DIR}/src
                   ${examples})
endif()

if(TARGET ordo)
  set(settings -DORDO=$<TARGET_FILE:ordo> -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR})
  set(script -P ${CMAKE_CURRENT_SOURCE_DIR}/verify.cmake DEPENDS ordo WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
             USES_TERMINAL VERBATIM)
  add_custom_target(verify COMMAND ${CMAKE_COMMAND} ${settings} ${script})
  add_custom_target(audit-tables COMMAND ${CMAKE_COMMAND} ${settings} -DUPDATE=ON ${script})
endif()
