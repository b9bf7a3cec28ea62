# caseprof_count_calls(TARGET [EXCLUDE PATH_PART...]) builds TARGET's C and C++ sources for the `calls` profiler.
# GCC leaves out the functions of the system's and caseprof's headers, and of files whose path has a PATH_PART.
# Clang cannot choose by file, so it leaves out every call that it has inlined, which covers most of those.
function(caseprof_count_calls target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "EXCLUDE")
  if(NOT TARGET ${target} OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "caseprof_count_calls: expected a target, then optionally EXCLUDE and parts of paths, "
                        "but found '${ARGV}'. Call it after add_executable or add_library.")
  endif()

  foreach(language C CXX)
    set(excluded ${CMAKE_${language}_IMPLICIT_INCLUDE_DIRECTORIES} /include/c++/ /include/caseprof/ ${given_EXCLUDE})
    list(TRANSFORM excluded REPLACE "," "\\\\,")
    list(JOIN excluded "," excluded)
    string(REPLACE ">" "$<ANGLE-R>" excluded "${excluded}")
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANG_AND_ID:${language},GNU>:-finstrument-functions>"
      "$<$<COMPILE_LANG_AND_ID:${language},GNU>:-finstrument-functions-exclude-file-list=${excluded}>"
      "$<$<COMPILE_LANG_AND_ID:${language},Clang>:-finstrument-functions-after-inlining>")
  endforeach()
endfunction()
