# The software rasterizer and ordo-render.
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(tinyobjloader REQUIRED)
find_library(ORDO_STB stb REQUIRED)

# Scenes and the pipeline, which know nothing of threads.
add_library(ordo_raster_core STATIC
  batch.cpp clip.cpp coverage.cpp pipeline.cpp scene.cpp shading.cpp shapes.cpp studio.cpp)
target_link_libraries(ordo_raster_core PUBLIC glm::glm hwy::hwy)
# A vertex must land on the same spot wherever its transform is inlined, so the compiler may not fuse operations.
target_compile_options(ordo_raster_core PRIVATE -ffp-contract=off -fno-math-errno)
# Each instruction set is another compilation of the kernels. On x86 that leaves AVX2 and the portable one.
target_compile_definitions(ordo_raster_core PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3|HWY_SVE|HWY_SVE2)")

# Everything that includes the primitives.
add_library(ordo_raster STATIC live.cpp renderer.cpp)
target_link_libraries(ordo_raster PUBLIC ordo_raster_core ordo::primitives)

add_library(ordo_raster_files STATIC EXCLUDE_FROM_ALL image.cpp obj.cpp obj_text.cpp polygon.cpp)
target_link_libraries(ordo_raster_files PUBLIC ordo_raster_core PRIVATE tinyobjloader::tinyobjloader ${ORDO_STB})

add_library(ordo_raster_reference STATIC EXCLUDE_FROM_ALL reference.cpp)
target_link_libraries(ordo_raster_reference PUBLIC ordo_raster_core)

# Under ThreadSanitizer the stress suite runs all the code that has threads.
if(NOT ORDO_SANITIZE STREQUAL "thread")
  find_package(CLI11 REQUIRED)
  find_package(SDL2 REQUIRED)
  add_executable(ordo-render main.cpp window.cpp)
  target_compile_options(ordo-render PRIVATE -O0)
  target_link_libraries(ordo-render PRIVATE ordo_raster ordo_raster_files CLI11::CLI11 SDL2::SDL2)

  ordo_add_test(raster_test SOURCES obj_test.cpp renderer_test.cpp DEPENDS ordo-render
                LIBRARIES ordo_raster ordo_raster_files ordo_raster_reference)
  target_compile_definitions(raster_test PRIVATE "ORDO_RENDER=\"$<TARGET_FILE:ordo-render>\"")
  target_compile_options(raster_test PRIVATE -O0)
endif()
