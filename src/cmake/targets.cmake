# Settings and helpers shared by every target of ordo's own build.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include_directories(${PROJECT_SOURCE_DIR}/src)
find_package(Threads REQUIRED)

if(ORDO_SANITIZE)
  add_compile_options(-fsanitize=${ORDO_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${ORDO_SANITIZE})
endif()

if(ORDO_DEVELOPER)
  add_compile_options(-Wall -Wextra -Wshadow -Werror)
  enable_testing()
  find_package(GTest REQUIRED)
endif()

# ordo_add_test(NAME SOURCES ... [LIBRARIES ...] [DEPENDS ...])
# One GoogleTest program, run by CTest as a whole. Tests compile at -O1 to keep the build short.
function(ordo_add_test name)
  if(NOT ORDO_DEVELOPER)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main Threads::Threads)
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()
