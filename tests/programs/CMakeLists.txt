# Programs whose profile is known in advance. The end-to-end tests find them by folder and output name.
set(CMAKE_UNITY_BUILD OFF)

set(known_program_options -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls)
add_library(known_program INTERFACE)
target_include_directories(known_program INTERFACE common)
target_compile_definitions(known_program INTERFACE _GNU_SOURCE)
target_compile_options(known_program INTERFACE
  ${known_program_options} -Wall -Wextra $<$<BOOL:${CASEPROF_WERROR}>:-Werror>)
target_link_libraries(known_program INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# known_program(NAME [MODULE] SOURCES file... [OPTIONS flag...] [LINK item...]) builds NAME, or the plugin
# NAME.so, as the target FOLDER_NAME.
function(known_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MODULE" "" "SOURCES;OPTIONS;LINK")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(target ${folder}_${name})
  if(arg_MODULE)
    add_library(${target} MODULE ${arg_SOURCES})
  else()
    add_executable(${target} ${arg_SOURCES})
  endif()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} PREFIX "")
  # Through a target of its own, so that OPTIONS come last and win.
  add_library(${target}_options INTERFACE)
  target_compile_options(${target}_options INTERFACE ${arg_OPTIONS})
  target_link_libraries(${target} PRIVATE known_program ${target}_options ${arg_LINK})
endfunction()

find_program(GCC_PROGRAM gcc REQUIRED)
find_program(CLANG_PROGRAM clang REQUIRED)

# known_program_built_by(gcc|clang NAME SOURCE flag...) is for tests of one toolchain's output.
function(known_program_built_by compiler name source)
  string(TOUPPER ${compiler}_PROGRAM driver)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(common ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common)
  add_custom_command(OUTPUT ${name} DEPENDS ${source} ${common}/spin.h VERBATIM
    COMMAND ${${driver}} ${known_program_options} -D_GNU_SOURCE -I${common} ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name})
  add_custom_target(${folder}_${name} ALL DEPENDS ${name})
endfunction()

foreach(folder answers attach behaviour boost calls catch_like compare counted counters frameworks ftrace heap latency locks page
    rust sampler sections stress symbols timed unwinder wall wrap)
  if(NOT DEFINED only_program_folders OR folder IN_LIST only_program_folders)
    add_subdirectory(${folder})
  endif()
endforeach()
