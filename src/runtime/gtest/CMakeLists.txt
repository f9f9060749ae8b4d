# GoogleTest files as models and as stressed programs.
find_package(GTest CONFIG REQUIRED)
find_path(ORDO_GTEST_HEADERS gtest/gtest.h REQUIRED)
find_path(ORDO_GMOCK_SOURCES gmock-spec-builders.cc PATHS /usr/src/googletest/googlemock/src REQUIRED)
set(resources ${PROJECT_BINARY_DIR}/lib/ordo/googletest)

# ordo carries one GoogleTest, headers and libraries, and builds every test with it.
file(COPY ${ORDO_GTEST_HEADERS}/gtest ${ORDO_GTEST_HEADERS}/gmock DESTINATION ${resources}/include)
file(COPY ${ORDO_GMOCK_SOURCES}/gmock-cardinalities.cc ${ORDO_GMOCK_SOURCES}/gmock-spec-builders.cc
     DESTINATION ${resources}/include/gmock/src)
find_file(ORDO_GTEST_LICENCE copyright PATHS /usr/share/doc/googletest NO_DEFAULT_PATH)
if(ORDO_GTEST_LICENCE)  # Slim container images have no /usr/share/doc.
  file(COPY ${ORDO_GTEST_LICENCE} DESTINATION ${resources})
endif()
foreach(library gtest gmock)
  get_target_property(archive GTest::${library} LOCATION)
  file(COPY ${archive} DESTINATION ${resources})
endforeach()

file(GLOB_RECURSE overlays CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*)
foreach(overlay IN LISTS overlays)
  configure_file(${overlay} ${resources}/model/${overlay} COPYONLY)
endforeach()

add_library(ordo_gtest_stressed STATIC stressed.cpp)
target_compile_options(ordo_gtest_stressed PRIVATE -O1 -g0)
set_target_properties(ordo_gtest_stressed PROPERTIES PREFIX "" OUTPUT_NAME stressed ARCHIVE_OUTPUT_DIRECTORY ${resources})

# Models call the libraries' formatting functions in ordo itself. Naming one function of each links all of it.
target_sources(ordo_runtime PRIVATE hooks.cpp library.cpp)
set_source_files_properties(hooks.cpp library.cpp TARGET_DIRECTORY ordo_runtime PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(ordo_runtime PUBLIC ${resources}/libgmock.a ${resources}/libgtest.a)
target_link_options(ordo_runtime INTERFACE "LINKER:--undefined=_ZN7testing14InitGoogleMockEv"
                                           "LINKER:--export-dynamic-symbol=_Z*N*7testing*")
