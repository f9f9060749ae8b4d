# How soon the ordo command starts searching, and how fast it searches.
if(NOT TARGET ordo)
  return()
endif()
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
add_library(bench_runs STATIC EXCLUDE_FROM_ALL runs.cpp)
target_compile_definitions(bench_runs PUBLIC ORDO_BENCH="${PROJECT_SOURCE_DIR}/stress/bench")
target_link_libraries(bench_runs PUBLIC ordo_driver fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
foreach(name startup checker)
  add_executable(bench-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(bench-${name} PRIVATE bench_runs)
  add_dependencies(bench-${name} ordo)
endforeach()

file(GLOB models CONFIGURE_DEPENDS models/*.cpp ../programs/*.c)
add_library(bench_checker_models OBJECT EXCLUDE_FROM_ALL ${models})  # Gives clang-tidy their flags.
target_compile_definitions(bench_checker_models PRIVATE N=2)
target_compile_options(bench_checker_models PRIVATE -UNDEBUG)
