cmake_minimum_required(VERSION 3.25)
project(ordo VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Checks concurrent code against the C++ memory model and audits its memory orders")

set(ORDO_SANITIZE "" CACHE STRING "Value of -fsanitize= for the primitives, the rasterizer and their tests")
option(ORDO_BUILD_TOOL "Build the ordo command (needs LLVM and Relacy)" ${PROJECT_IS_TOP_LEVEL})
option(ORDO_DEVELOPER "Build the rasterizer, tests, models and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ORDO_FUZZ "Build the libFuzzer targets" OFF)

include(src/cmake/clang_version.cmake)
include(src/cmake/targets.cmake)

# Folders are named from the project's root, wherever they are added from.
function(ordo_add_folders)
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${folder})
  endforeach()
endfunction()

ordo_add_folders(src/ordo)
if(ORDO_BUILD_TOOL)
  ordo_add_folders(src/engine src/instrument src/runtime src/audit src/report src/cli)
endif()
if(ORDO_DEVELOPER)
  ordo_add_folders(src/raster models stress stress/bench)
endif()
if(ORDO_FUZZ)
  ordo_add_folders(fuzz)
endif()
ordo_add_folders(src/cmake)
