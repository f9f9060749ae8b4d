# Toolchain of the presets: ordo is built with the Clang that it drives.
include(${CMAKE_CURRENT_LIST_DIR}/clang_version.cmake)
set(CMAKE_C_COMPILER clang-${ORDO_CLANG_VERSION})
set(CMAKE_CXX_COMPILER clang++-${ORDO_CLANG_VERSION})
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld-${ORDO_CLANG_VERSION})
set(CMAKE_MODULE_LINKER_FLAGS_INIT -fuse-ld=lld-${ORDO_CLANG_VERSION})
