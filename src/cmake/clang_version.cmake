set(ORDO_CLANG_VERSION 19 CACHE STRING "Major version of the Clang and LLVM that instrument models")
