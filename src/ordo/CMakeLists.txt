# The primitives: headers that need only the standard library.
find_package(Threads REQUIRED)
add_library(ordo_primitives INTERFACE)
add_library(ordo::primitives ALIAS ordo_primitives)
set_target_properties(ordo_primitives PROPERTIES EXPORT_NAME primitives)
target_include_directories(ordo_primitives INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                     $<INSTALL_INTERFACE:include>)
target_compile_features(ordo_primitives INTERFACE cxx_std_20)
target_link_libraries(ordo_primitives INTERFACE Threads::Threads)

set(tests triple_buffer_test.cpp striped_locks_test.cpp signal_test.cpp job_list_test.cpp job_system_test.cpp
          thread_pool_test.cpp detail/pacer_test.cpp)
if(NOT ORDO_SANITIZE)
  list(APPEND tests detail/job_store_test.cpp)  # It replaces operator new, as the sanitizers do.
endif()
ordo_add_test(primitives_test SOURCES ${tests} LIBRARIES ordo::primitives)
