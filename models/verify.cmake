# The `verify` and `audit-tables` targets: ordo, turned on its own primitives. Run from the top of the source tree.
#   ORDO      the command
#   SCRATCH   a folder for reports
#   UPDATE    rewrite the manual's audit tables, instead of failing if one is out of date
cmake_minimum_required(VERSION 3.25)

file(GLOB claims RELATIVE ${CMAKE_SOURCE_DIR} models/*.cpp)
file(GLOB pitfalls RELATIVE ${CMAKE_SOURCE_DIR} models/pitfalls/*.cpp)
file(GLOB pages RELATIVE ${CMAKE_SOURCE_DIR} docs/*.md)
set(report ${SCRATCH}/report.json)
set(table ${SCRATCH}/table.md)

# Runs ordo, and stops unless its exit code and the given field of its report are as expected.
function(expect code field value)
  file(REMOVE ${report})
  execute_process(COMMAND ${ORDO} ${ARGN} --json ${report} -- -Isrc RESULT_VARIABLE actual_code)
  set(actual "missing")
  if(EXISTS ${report})
    file(READ ${report} json)
    string(JSON actual GET "${json}" ${field})
  endif()
  if(NOT actual_code STREQUAL code OR NOT actual STREQUAL value)
    message(FATAL_ERROR "Expected exit ${code} with ${field} '${value}', and got exit ${actual_code} with '${actual}'.")
  endif()
endfunction()

# Audits the orders under `path`, and appends the table's rows to `rows`.
macro(audit path)
  expect(0 verdict verified audit ${ARGN} --only ${path} --markdown ${table})
  file(READ ${table} text)
  string(REGEX MATCH "^[^\n]*\n[^\n]*\n" heading "${text}")
  string(REPLACE "${heading}" "" text "${text}")
  string(APPEND rows "${text}")
endmacro()

# A page holds the rows whose file matches PATTERN between `<!-- audit: PATTERN -->` and `<!-- end -->`.
function(check_tables heading rows)
  string(REPLACE ";" "," rows "${rows}")
  set(unplaced "${rows}")
  foreach(page IN LISTS pages)
    file(READ ${page} text)
    string(REPLACE "\r\n" "\n" text "${text}")
    if(NOT text MATCHES "<!-- audit: ([^ ]+) -->\n[^<]*<!-- end -->")
      continue()
    endif()
    set(written "${CMAKE_MATCH_0}")
    set(pattern "${CMAKE_MATCH_1}")
    set(row "\\| (${pattern})[^\n]*\n")
    string(REGEX MATCHALL "${row}" own "${rows}")
    string(REGEX REPLACE "${row}" "" unplaced "${unplaced}")
    string(JOIN "" current "<!-- audit: ${pattern} -->\n\n${heading}" ${own} "\n<!-- end -->")
    if(written STREQUAL current)
      continue()
    elseif(UPDATE)
      string(REPLACE "${written}" "${current}" text "${text}")
      file(WRITE ${page} "${text}")
    else()
      message(FATAL_ERROR "The audit table in ${page} is out of date. Run: cmake --build build --target audit-tables")
    endif()
  endforeach()
  if(unplaced)
    message(FATAL_ERROR "No page of the manual has a table for these orders:\n${unplaced}")
  endif()
endfunction()

message("\n== Every model, exhaustively, with the strict audit of every shipped header")
audit(src/ordo --strict ${claims})

message("\n== Release/consume or acquire? The packed triple buffer, which is not shipped")
audit(models/packed_triple_buffer.h models/packed_buffer_with_consume.cpp)
check_tables("${heading}" "${rows}")

message("\n== Every model, under Relacy")
expect(0 verdict passed check --engine relacy ${claims})

foreach(pitfall IN LISTS pitfalls)
  file(STRINGS ${pitfall} kind LIMIT_COUNT 1)
  string(REPLACE "// fails: " "" kind "${kind}")
  message("\n== ${pitfall} must fail (${kind})")
  expect(1 kind ${kind} check ${pitfall})
endforeach()

list(LENGTH claims claim_count)
list(LENGTH pitfalls pitfall_count)
message("\nAll ${claim_count} models are verified and pass under Relacy, every order in src/ordo is exactly what it "
        "needs to be, and all ${pitfall_count} pitfalls fail as they should.")
