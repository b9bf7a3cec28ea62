# Editing an embedded file reruns CMake, so the headers exist for clang-tidy before anything is built.
function(caseprof_write_web_header target name content)
  if(content MATCHES "]]>|<!--|</?script|</style|\\)embedded\"")
    message(FATAL_ERROR "web/${name} contains '${CMAKE_MATCH_0}', which would end the text that embeds it")
  endif()
  set(generated ${PROJECT_BINARY_DIR}/embedded)
  string(MAKE_C_IDENTIFIER ${name} identifier)
  file(CONFIGURE OUTPUT ${generated}/web/${name}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace caseprof::web {
using std::string_view_literals::operator""sv;
inline constexpr std::string_view @identifier@ = R"embedded(@content@)embedded"sv;
}
]])
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
endfunction()

# caseprof_embed(TARGET FILE) makes a file of web/ available to the target's sources:
# "web/flame_graph.css.hpp" defines caseprof::web::flame_graph_css, a std::string_view.
function(caseprof_embed target name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/${name})
  file(READ ${PROJECT_SOURCE_DIR}/web/${name} content)
  caseprof_write_web_header(${target} ${name} "${content}")
endfunction()

# caseprof_embed_script(TARGET FILE) does the same for a module and all that it imports. They become one script,
# since a page opened from disk cannot import.
function(caseprof_embed_script target name)
  find_program(CASEPROF_ESBUILD esbuild)
  if(NOT CASEPROF_ESBUILD)
    message(FATAL_ERROR "esbuild is missing. Run scripts/setup, or install the package esbuild.")
  endif()
  file(GLOB_RECURSE modules ${PROJECT_SOURCE_DIR}/web/*.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
  execute_process(COMMAND ${CASEPROF_ESBUILD} ${name} --bundle --minify --target=es2022 --charset=utf8 --log-level=warning
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
  caseprof_write_web_header(${target} ${name} "${script}")
endfunction()

# caseprof_embed_package(TARGET NAME FOLDER): "python/NAME.hpp" defines caseprof::python::NAME, which has the name and
# the text of each Python file in the folder.
function(caseprof_embed_package target name folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    file(READ ${file} content)
    cmake_path(GET file FILENAME file_name)
    string(APPEND entries "{\"${file_name}\", R\"embedded(${content})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/python/${name}.hpp @ONLY CONTENT [[
#pragma once
#include <utility>
namespace caseprof::python {
inline constexpr std::pair<const char*, const char*> @name@[] = {
@entries@};
}
]])
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()
