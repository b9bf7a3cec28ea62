# Programs whose profile is known in advance. The end-to-end tests find them by folder and output name.
set(CMAKE_UNITY_BUILD OFF)

add_library(known_program INTERFACE)
target_include_directories(known_program INTERFACE common)
target_compile_definitions(known_program INTERFACE _GNU_SOURCE)
target_compile_options(known_program INTERFACE
  -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -Wall -Wextra $<$<BOOL:${CASEPROF_WERROR}>:-Werror>)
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

add_subdirectory(frameworks)
