add_library(ordo_engine INTERFACE)
add_subdirectory(exhaustive)
add_subdirectory(reference)
add_subdirectory(relacy)
