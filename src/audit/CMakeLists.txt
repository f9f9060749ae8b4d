# The audit. Its time goes into the searches, so it is compiled for a short build.
find_package(fmt REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/syntax.cmake)

add_library(ordo_audit STATIC advice.cpp ceilings.cpp coverage.cpp hitting_set.cpp objections.cpp order_search.cpp
                              patch.cpp run.cpp sources.cpp trials.cpp)
set_target_properties(ordo_audit PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(ordo_audit PRIVATE -O1)
target_link_libraries(ordo_audit PUBLIC ordo_audit_syntax)

ordo_add_test(audit_test SOURCES advice_test.cpp run_test.cpp LIBRARIES ordo_audit)
if(TARGET audit_test)
  target_compile_options(audit_test PRIVATE -O0)
endif()
