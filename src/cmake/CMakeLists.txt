# What a user's project gets: ordo_add_model, the installed package and the .deb.
include(add_model.cmake)
if(TARGET ordo)
  add_executable(ordo::ordo ALIAS ordo)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  set_property(GLOBAL PROPERTY ORDO_SOURCE_DIR ${PROJECT_SOURCE_DIR})
  return()
endif()

# The command finds lib/ordo and include from its own path, so these folders are fixed and the prefix can move.
set(package_folder lib/cmake/ordo)
install(TARGETS ordo_primitives EXPORT ordo)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/ordo DESTINATION include FILES_MATCHING PATTERN *.h)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/ordo)
if(TARGET ordo)
  install(TARGETS ordo EXPORT ordo DESTINATION bin)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ordo DESTINATION lib)
endif()
install(EXPORT ordo NAMESPACE ordo:: FILE targets.cmake DESTINATION ${package_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(ordo-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ordo-config.cmake add_model.cmake ${CMAKE_CURRENT_BINARY_DIR}/ordo-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ordo project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(llvm ${ORDO_CLANG_VERSION})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm}, lld-${llvm}, llvm-${llvm}, libclang-rt-${llvm}-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gdb")
include(CPack)

if(ORDO_DEVELOPER AND TARGET ordo)
  add_test(NAME package_test
           COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package_test.cmake)
  set_tests_properties(package_test PROPERTIES TIMEOUT 600)
endif()
