# Every report format. Nothing here is hot, so it is compiled for a short build.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
add_library(ordo_report STATIC json.cpp report.cpp source_text.cpp text.cpp)
target_compile_definitions(ordo_report PRIVATE ORDO_VERSION="${PROJECT_VERSION}")
target_compile_options(ordo_report PRIVATE -O1)
target_link_libraries(ordo_report PUBLIC fmt::fmt PRIVATE ordo_driver ordo_llvm_support nlohmann_json::nlohmann_json)
target_sources(ordo_report PRIVATE audit_text.cpp)
