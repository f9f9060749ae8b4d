# ordo's job system beside oneTBB, OpenMP and a mutex pool, and its triple buffer beside the packed one.
find_package(TBB REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(bench-jobs EXCLUDE_FROM_ALL main.cpp workload.cpp ordo_contenders.cpp peers.cpp hand_off.cpp)
target_link_libraries(bench-jobs PRIVATE ordo::primitives TBB::tbb OpenMP::OpenMP_CXX)
