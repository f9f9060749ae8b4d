# The ordo command. It is compiled for a short build: the time goes into the compiler and the search.
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
add_library(ordo_cli STATIC check_command.cpp models.cpp options.cpp programs.cpp replay_token.cpp session.cpp)
target_compile_definitions(ordo_cli PRIVATE ORDO_VERSION="${PROJECT_VERSION}")
target_compile_options(ordo_cli PRIVATE -O1)
set_source_files_properties(options.cpp main_test.cpp audit_command_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(ordo_cli PUBLIC ordo_driver ordo_report PRIVATE CLI11::CLI11 fmt::fmt)

target_sources(ordo_cli PRIVATE audit_command.cpp debugger.cpp)
target_link_libraries(ordo_cli PUBLIC ordo_audit)

target_sources(ordo_cli PRIVATE googletest.cpp stress_command.cpp)
target_link_libraries(ordo_cli PRIVATE ordo_stress)

# The build tree has the shape of an installation, so that models find the primitives.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/include SYMBOLIC)
configure_file(stop_in_user_frame.py ${PROJECT_BINARY_DIR}/lib/ordo/stop_in_user_frame.py COPYONLY)

add_executable(ordo main.cpp)
target_link_libraries(ordo PRIVATE ordo_cli ordo_flags ordo_runtime)
add_dependencies(ordo ordo_pass ordo_stress_linked ordo_gtest_stressed)

ordo_add_test(main_test SOURCES main_test.cpp LIBRARIES ordo_driver fmt::fmt GTest::gmock DEPENDS ordo)
ordo_add_test(audit_command_test SOURCES audit_command_test.cpp
              LIBRARIES ordo_cli ordo_flags ordo_runtime GTest::gmock DEPENDS ordo)

set_source_files_properties(googletest_test.cpp manual_test.cpp stress_command_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(manual_test.cpp PROPERTIES COMPILE_DEFINITIONS ORDO_SOURCE="${PROJECT_SOURCE_DIR}")
foreach(test googletest_test manual_test stress_command_test)
  ordo_add_test(${test} SOURCES ${test}.cpp LIBRARIES ordo_driver fmt::fmt GTest::gmock DEPENDS ordo)
endforeach()
