add_library(ordo_reference STATIC EXCLUDE_FROM_ALL enumerator.cpp explorer.cpp machine.cpp program.cpp)
set_target_properties(ordo_reference PROPERTIES UNITY_BUILD ON)
target_link_libraries(ordo_reference PUBLIC ordo_exhaustive)
