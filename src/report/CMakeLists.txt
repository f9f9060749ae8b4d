# Every report format. Nothing here is hot, so it is compiled for a short build.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
add_library(ordo_report STATIC audit_text.cpp html.cpp json.cpp junit.cpp picture.cpp report.cpp sarif.cpp
                               source_text.cpp text.cpp)
target_compile_definitions(ordo_report PRIVATE ORDO_VERSION="${PROJECT_VERSION}")
target_compile_options(ordo_report PRIVATE -O1)
set_source_files_properties(json.cpp sarif.cpp formats_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(ordo_report PUBLIC fmt::fmt PRIVATE ordo_driver ordo_llvm_support nlohmann_json::nlohmann_json)

ordo_add_test(formats_test SOURCES formats_test.cpp
              LIBRARIES ordo_report ordo_driver nlohmann_json::nlohmann_json GTest::gmock)
