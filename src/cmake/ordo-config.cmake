# What find_package(ordo) loads: ordo::primitives, the command as ordo::ordo, and ordo_add_model.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/add_model.cmake")
