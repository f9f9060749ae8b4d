# The rasterizer beside Mesa's llvmpipe.
find_library(ORDO_OSMESA OSMesa REQUIRED)
add_executable(bench-raster EXCLUDE_FROM_ALL llvmpipe.cpp main.cpp)
target_link_libraries(bench-raster PRIVATE ordo_raster ordo_raster_files ${ORDO_OSMESA})
