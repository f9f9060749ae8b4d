# ordo_add_model(NAME SOURCES file... [LIBRARIES target...] [TESTS check|relacy|stress|audit...]
#                [FLAGS flag...] [OPTIONS option...] [CHECK_OPTIONS ...] [RELACY_OPTIONS ...] [STRESS_OPTIONS ...]
#                [AUDIT_OPTIONS ...])
#
# Registers the tests NAME.check, NAME.relacy, NAME.stress and NAME.audit. The project's compiler takes no part: CMake
# writes down each target's sources and flags, and ordo compiles them when a test runs.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

function(ordo_add_model name)
  set(kinds check relacy stress audit)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ""
    "SOURCES;LIBRARIES;TESTS;FLAGS;OPTIONS;CHECK_OPTIONS;RELACY_OPTIONS;STRESS_OPTIONS;AUDIT_OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: ordo_add_model(NAME SOURCES file... [LIBRARIES target...] ...)")
  endif()
  if(NOT arg_TESTS)
    set(arg_TESTS ${kinds})
  endif()

  # Never built. It is here so that CMake works out the usage requirements.
  set(model ${name}.model)
  add_library(${model} OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(${model} PRIVATE ${arg_LIBRARIES})
  foreach(library IN LISTS arg_LIBRARIES)
    if(TARGET ${library})
      get_target_property(imported ${library} IMPORTED)
      if(imported)
        get_property(includes TARGET ${library} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
        set_property(TARGET ${model} APPEND PROPERTY ORDO_SYSTEM_INCLUDES ${includes})
      endif()
    endif()
  endforeach()
  # A library may be defined, or gain sources, after this call.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _ordo_describe_model ${model})")

  _ordo_find_command(ordo)
  foreach(kind IN LISTS arg_TESTS)
    if(NOT kind IN_LIST kinds)
      message(FATAL_ERROR "ordo_add_model: '${kind}' is not one of check, relacy, stress and audit")
    endif()
    string(REPLACE relacy "check;--engine;relacy" command ${kind})
    string(TOUPPER ${kind} keyword)
    add_test(NAME ${name}.${kind} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND_EXPAND_LISTS
             COMMAND "${ordo}" ${command} "$<GENEX_EVAL:$<TARGET_PROPERTY:${model},ORDO_ARGUMENTS>>" ${arg_OPTIONS}
                     ${arg_${keyword}_OPTIONS} -- ${arg_FLAGS})
    set_tests_properties(${name}.${kind} PROPERTIES LABELS "ordo;ordo-${kind}")
  endforeach()
endfunction()

# Under FetchContent the command is built on first use, as a project of its own with ordo's own compiler and flags.
function(_ordo_find_command result)
  if(TARGET ordo::ordo)
    set(${result} "$<TARGET_FILE:ordo::ordo>" PARENT_SCOPE)
    return()
  endif()
  get_property(source GLOBAL PROPERTY ORDO_SOURCE_DIR)
  if(NOT source)
    message(FATAL_ERROR "ordo_add_model needs the ordo command, but this ordo was built with ORDO_BUILD_TOOL=OFF")
  endif()
  set(build "${CMAKE_BINARY_DIR}/ordo-command")
  if(NOT TARGET ordo_command)
    include(ExternalProject)
    ExternalProject_Add(ordo_command SOURCE_DIR "${source}" BINARY_DIR "${build}" INSTALL_COMMAND "" BUILD_ALWAYS ON
      CMAKE_ARGS "-DCMAKE_TOOLCHAIN_FILE=${source}/src/cmake/clang.cmake" -DORDO_CLANG_VERSION=${ORDO_CLANG_VERSION}
                 -DORDO_DEVELOPER=OFF -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS= -DCMAKE_CXX_FLAGS_RELEASE=-O2
                 "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${build}/bin"
      BUILD_COMMAND "${CMAKE_COMMAND}" --build . --config Release)
  endif()
  set(${result} "${build}/bin/ordo" PARENT_SCOPE)
endfunction()

# The project's own targets that `root` links, directly or not, beginning with itself.
function(_ordo_linked_targets root result)
  set(found "")
  set(pending ${root})
  while(pending)
    list(POP_FRONT pending target)
    string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE|TARGET_OBJECTS):(.*)>$" "\\2" target "${target}")
    if(NOT TARGET "${target}")
      continue()
    endif()
    get_property(imported TARGET ${target} PROPERTY IMPORTED)
    get_property(target TARGET ${target} PROPERTY NAME)  # Sees through an alias.
    if(imported OR target IN_LIST found)
      continue()
    endif()
    list(APPEND found ${target})
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES SOURCES)
      get_property(more TARGET ${target} PROPERTY ${property})
      if(property STREQUAL SOURCES)
        list(FILTER more INCLUDE REGEX "^\\$<TARGET_OBJECTS:")
      endif()
      list(APPEND pending ${more})
    endforeach()
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# A generator expression for the flags of `target` in `language`, one on each line.
function(_ordo_flags target language result)
  get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
  get_directory_property(flags DIRECTORY "${folder}" DEFINITION CMAKE_${language}_FLAGS)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  list(JOIN flags "\n" lines)
  macro(_ordo_add_lines prefix list)
    string(APPEND lines "\n$<$<BOOL:${list}>:${prefix}$<JOIN:${list},\n${prefix}>>")
  endmacro()
  _ordo_add_lines(-D "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  _ordo_add_lines(-I "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(system "$<GENEX_EVAL:$<TARGET_PROPERTY:${target},ORDO_SYSTEM_INCLUDES>>")
  _ordo_add_lines(-isystem "$<FILTER:${system},EXCLUDE,^/usr/include/?$>")  # Moving that breaks #include_next.
  string(APPEND lines "\n$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,\n>")
  if(language STREQUAL CXX)
    get_property(chosen TARGET ${target} PROPERTY CXX_STANDARD)
    foreach(standard 17 20 23 26)  # The last one counts.
      set(needed "$<IN_LIST:cxx_std_${standard},$<TARGET_PROPERTY:${target},COMPILE_FEATURES>>")
      string(APPEND lines "\n$<$<OR:$<STREQUAL:${chosen},${standard}>,${needed}>:-std=gnu++${standard}>")
    endforeach()
  endif()
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# Writes the files that `ordo --target` reads: one for each linked target and language.
function(_ordo_describe_model model)
  _ordo_linked_targets(${model} targets)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER languages INCLUDE REGEX "^(C|CXX)$")
  set(keep_C INCLUDE)
  set(keep_CXX EXCLUDE)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
    if(type STREQUAL INTERFACE_LIBRARY)
      continue()
    endif()
    foreach(language IN LISTS languages)
      set(sources "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},SOURCES>>")
      _ordo_flags(${target} ${language} flags)
      set(description "${CMAKE_BINARY_DIR}/ordo-models/${model}/${target}-${language}-$<CONFIG>.txt")
      file(GENERATE OUTPUT "${description}"
           CONTENT "${folder}\n$<JOIN:$<FILTER:${sources},${keep_${language}},\\.c$>,\n>\n--\n${flags}\n"
           CONDITION "$<COMPILE_LANGUAGE:${language}>" TARGET ${target})
      set_property(TARGET ${model} APPEND PROPERTY ORDO_ARGUMENTS --target "${description}")
    endforeach()
  endforeach()
endfunction()
