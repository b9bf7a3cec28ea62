# The command and its libraries find each other by relative paths, so a build folder is laid out like an installation.
get_property(has_several_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
set(caseprof_build_prefix ${PROJECT_BINARY_DIR})
if(has_several_configurations)
  string(APPEND caseprof_build_prefix /$<CONFIG>)
endif()

set(caseprof_arch ${PROJECT_SOURCE_DIR}/src/arch/${CMAKE_SYSTEM_PROCESSOR})
include(${caseprof_arch}/options.cmake)

# Settings shared by every target built from our own sources.
add_library(caseprof_settings INTERFACE)
target_include_directories(caseprof_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(caseprof_settings INTERFACE
  -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
  # GCC 12 reports overlaps in std::string concatenation that cannot happen.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  $<$<BOOL:${CASEPROF_WERROR}>:-Werror>)

# caseprof_component(NAME SOURCES file... [USES target...]) builds one folder of src/ as caseprof_NAME.
function(caseprof_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(caseprof_${name} STATIC ${arg_SOURCES})
  target_link_libraries(caseprof_${name} PUBLIC caseprof_settings ${caseprof_fmt} ${arg_USES})
  set_target_properties(caseprof_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# caseprof_preloaded(NAME file...) builds libcaseprof-NAME.so, which the command preloads into a tested program.
function(caseprof_preloaded name)
  add_library(caseprof_${name} MODULE ${ARGN})
  target_link_libraries(caseprof_${name} PRIVATE caseprof_in_process ${CMAKE_DL_LIBS})
  target_link_options(caseprof_${name} PRIVATE -fno-sanitize=all LINKER:--as-needed,--no-undefined,-z,now)
  set_target_properties(caseprof_${name} PROPERTIES
    OUTPUT_NAME caseprof-${name}
    UNITY_BUILD_BATCH_SIZE 0
    LIBRARY_OUTPUT_DIRECTORY ${caseprof_build_prefix}/${CMAKE_INSTALL_LIBDIR}/caseprof)
endfunction()

# caseprof_table(TARGET NAMESPACE TYPE KIND NAME...) gives the target `KINDs()`, which lists each NAME_KIND.
function(caseprof_table target namespace type kind)
  list(TRANSFORM ARGN APPEND _${kind} OUTPUT_VARIABLE entries)
  list(JOIN entries ", " entries)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${kind}_table.cpp)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/table.cpp.in ${source} @ONLY)
  target_sources(${target} PRIVATE ${source})
  # Apart from the rest, so that a program may be linked with a longer table.
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(${target} PROPERTIES CASEPROF_TABLE "${ARGN}")
  foreach(name IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}*.cpp)
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()

# caseprof_unit_test(NAME SOURCES file... USES target...) builds and registers NAME_test.
function(caseprof_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE caseprof_settings GTest::gtest_main ${arg_USES})
  target_compile_options(${name}_test PRIVATE -O0)  # a third of the compile time
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST)
endfunction()
