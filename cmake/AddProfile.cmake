# caseprof_add_profile(TARGET [OPTION...] [-- ARGUMENT...]) adds the target TARGET_profile, which builds TARGET and
# profiles it into TARGET-profile in the current build folder. OPTIONs are for `caseprof run`, ARGUMENTs for TARGET.
function(caseprof_add_profile target)
  if(TARGET ${target})
    get_target_property(type ${target} TYPE)
  endif()
  if(NOT TARGET ${target} OR NOT type STREQUAL "EXECUTABLE")
    message(FATAL_ERROR "caseprof_add_profile: '${target}' is not an executable target. "
                        "Call it after add_executable(${target} ...).")
  endif()

  # Unlike ARGN, this keeps a semicolon within its word.
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "")
  set(words "")
  set(program "--;$<TARGET_FILE:${target}>")
  foreach(word IN LISTS given_UNPARSED_ARGUMENTS)
    if(word STREQUAL "--" AND program)
      list(APPEND words ${program})
      set(program "")
    else()
      string(REPLACE ";" "$<SEMICOLON>" word "${word}")
      list(APPEND words "${word}")
    endif()
  endforeach()

  add_custom_target(${target}_profile
    COMMAND caseprof::cli run --output "${CMAKE_CURRENT_BINARY_DIR}/${target}-profile" ${words} ${program}
    WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
    COMMENT "Profiling ${target}"
    USES_TERMINAL VERBATIM)
  add_dependencies(${target}_profile ${target})
endfunction()
