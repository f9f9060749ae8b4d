add_library(ordo_relacy STATIC decisions.cpp memory.cpp relacy.cpp scheduler.cpp spin_watch.cpp)
set_target_properties(ordo_relacy PROPERTIES POSITION_INDEPENDENT_CODE ON)

ordo_add_test(relacy_test SOURCES relacy_test.cpp LIBRARIES ordo_relacy)
