# As part of another project, caseprof is built the same way whatever that project's settings are. The command is
# a process of its own and the library has a C interface, so neither needs the parent's flags, and many would
# break them: instrumentation, -fno-exceptions, another standard library. These are variables and properties of
# this folder, so the parent keeps its own.
foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS)
  set_property(DIRECTORY PROPERTY ${property} "")
endforeach()
foreach(tool C CXX EXE_LINKER MODULE_LINKER SHARED_LINKER)
  set(CMAKE_${tool}_FLAGS "${CMAKE_${tool}_FLAGS_INIT}")  # a toolchain file's
endforeach()
foreach(setting AUTOMOC AUTORCC AUTOUIC COMPILE_WARNING_AS_ERROR CXX_CLANG_TIDY CXX_CPPCHECK CXX_CPPLINT
                CXX_INCLUDE_WHAT_YOU_USE INTERPROCEDURAL_OPTIMIZATION)
  set(CMAKE_${setting} "")
endforeach()
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${configuration} configuration)
  foreach(setting C_FLAGS CXX_FLAGS EXE_LINKER_FLAGS MODULE_LINKER_FLAGS SHARED_LINKER_FLAGS
                  INTERPROCEDURAL_OPTIMIZATION)
    set(CMAKE_${setting}_${configuration} "")
  endforeach()
  set(CMAKE_${configuration}_POSTFIX "")
endforeach()

# A parent's output folder for a configuration would outrank the ones in which our files find each other.
function(caseprof_keep_output_folders)
  foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER ${configuration} configuration)
    set_property(TARGET caseprof caseprof_counting_hooks caseprof_cutter caseprof_gate PROPERTY LIBRARY_OUTPUT_DIRECTORY_${configuration})
    set_property(TARGET caseprof_cli PROPERTY RUNTIME_OUTPUT_DIRECTORY_${configuration})
  endforeach()
endfunction()
cmake_language(DEFER CALL caseprof_keep_output_folders)

# A recorder that is not optimised loses samples.
add_compile_options(-O2)
add_compile_definitions(NDEBUG)
set(CMAKE_UNITY_BUILD ON)

# CMake lends a subproject's version to a parent that has none, and CPack would put it on the parent's packages.
if(NOT outer_project_version)
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()
