# Copies the shipped headers with four classic faults planted in them, for the tests that show the suite has teeth.
# The environment variable ORDO_FAULT switches one on, so that a single compilation serves all four.
#
# usage: cmake -DFROM=FOLDER -DTO=FOLDER -P plant_faults.cmake

# In the replacement, FAULT stands for the switch.
function(plant fault header pattern replacement)
  file(READ ${FROM}/${header} original)
  string(REPLACE FAULT "(planted_fault == \"${fault}\")" replacement "${replacement}")
  string(REGEX REPLACE "${pattern}" "${replacement}" faulty "${original}")
  if(faulty STREQUAL original)
    message(FATAL_ERROR "Cannot plant ${fault}: nothing in ${FROM}/${header} matches `${pattern}` any more. "
                        "Update the pattern in ${CMAKE_CURRENT_LIST_FILE}.")
  endif()
  file(WRITE ${TO}/${header} "#include <planted_fault.h>\n#line 1\n${faulty}")
endfunction()

file(WRITE ${TO}/../planted_fault.h [[
#pragma once
#include <cstdlib>
#include <string_view>
inline const std::string_view planted_fault = std::getenv("ORDO_FAULT") ? std::getenv("ORDO_FAULT") : "";
]])

plant(relaxed_swap triple_buffer.h "std::memory_order_acq_rel" "(FAULT ? std::memory_order_relaxed : \\0)")
plant(relaxed_fetch_lock fetch_lock.h "std::memory_order_(acquire|release)" "(FAULT ? std::memory_order_relaxed : \\0)")
plant(dropped_sync_point job_list.h "void synchronize\\(\\) {" "\\0 if FAULT return;")
# The pool counts as idle once its queue is empty, although tasks that were taken from it still run.
plant(early_returning_pool detail/task_queue.h "visitors == 0" "(FAULT ? live : \\0)")
