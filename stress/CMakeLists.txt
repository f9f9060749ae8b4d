# The stress suite: the primitives under random rasterizer work, on real threads.
add_library(stress_harness OBJECT rounds.cpp stress_test.cpp workload.cpp)
target_link_libraries(stress_harness PUBLIC ordo_raster_core GTest::gtest_main)
target_compile_options(stress_harness PRIVATE -O0)

set(scenarios handoff_scenarios.cpp job_scenarios.cpp)
ordo_add_test(stress_test SOURCES ${scenarios} LIBRARIES stress_harness ordo_raster)

if(NOT ORDO_SANITIZE STREQUAL "thread")
  return()
endif()

# The same suite and schedules, compiled against faulty copies of the shipped headers.
set(headers detail/task_queue.h fetch_lock.h job_list.h triple_buffer.h)
set(faulty ${CMAKE_CURRENT_BINARY_DIR}/faulty)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/src/ordo/ OUTPUT_VARIABLE shipped_headers)
list(TRANSFORM headers PREPEND ${faulty}/ordo/ OUTPUT_VARIABLE faulty_headers)
add_custom_command(
  OUTPUT ${faulty_headers} ${faulty}/planted_fault.h
  COMMAND ${CMAKE_COMMAND} -DFROM=${PROJECT_SOURCE_DIR}/src/ordo -DTO=${faulty}/ordo
          -P ${CMAKE_CURRENT_SOURCE_DIR}/plant_faults.cmake
  DEPENDS ${shipped_headers} plant_faults.cmake
  COMMENT "Planting faults in copies of the headers")

get_target_property(threaded_sources ordo_raster SOURCES)
list(TRANSFORM threaded_sources PREPEND ${PROJECT_SOURCE_DIR}/src/raster/)
add_executable(stress_faulty ${scenarios} ${threaded_sources} ${faulty_headers})
target_include_directories(stress_faulty BEFORE PRIVATE ${faulty})
target_compile_options(stress_faulty PRIVATE -O0)
target_link_libraries(stress_faulty PRIVATE stress_harness Threads::Threads)

# With every fault switched off the copies pass, so it is the fault that each test below catches.
add_test(NAME stress_teeth.no_fault COMMAND stress_faulty --gtest_filter=Stress.Schedules:Stress.TripleBuffer)

# The hang limit is short because ThreadSanitizer can deadlock when one thread crashes while another reports a race.
function(expect_caught fault scenario)
  add_test(NAME stress_teeth.${fault} COMMAND stress_faulty --gtest_filter=Stress.${scenario})
  set_tests_properties(stress_teeth.${fault} PROPERTIES
    ENVIRONMENT "ORDO_FAULT=${fault};ORDO_STRESS_SEED=1;ORDO_STRESS_SECONDS=10;ORDO_STRESS_HANG_SECONDS=5"
    PASS_REGULAR_EXPRESSION "(ThreadSanitizer|stress failure): .*failed at seed")
endfunction()

expect_caught(relaxed_swap TripleBuffer)
expect_caught(relaxed_fetch_lock Schedules)
expect_caught(dropped_sync_point Schedules)
expect_caught(early_returning_pool Schedules)
