# Editing an embedded file reruns CMake, so the headers exist for clang-tidy before anything is built.
function(caseprof_read_web_file name result)
  set(source ${PROJECT_SOURCE_DIR}/web/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} content)
  if(content MATCHES "]]>|<!--|</?script|</style|\\)embedded\"")
    message(FATAL_ERROR "web/${name} contains '${CMAKE_MATCH_0}', which would end the text that embeds it")
  endif()
  set(${result} "${content}" PARENT_SCOPE)
endfunction()

function(caseprof_write_web_header target name content)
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

# caseprof_embed(TARGET file...) makes files of web/ available to the target's sources:
# "web/flame_graph.css.hpp" defines caseprof::web::flame_graph_css, a std::string_view.
function(caseprof_embed target)
  foreach(name IN LISTS ARGN)
    caseprof_read_web_file(${name} content)
    caseprof_write_web_header(${target} ${name} "${content}")
  endforeach()
endfunction()

# Adds a module to `script`, after those that it imports, as a function that returns its exports.
function(caseprof_link_module folder module importers)
  if(module IN_LIST importers)
    message(FATAL_ERROR "web/${folder}/${module}.js imports itself, through ${importers}")
  elseif(module IN_LIST linked)
    return()
  endif()
  caseprof_read_web_file(${folder}/${module}.js code)
  set(import "\nimport ({[^}]*}) from \"\\./([a-z_]+)\\.js\"")
  string(REGEX MATCHALL "${import}" imports "${code}")
  list(TRANSFORM imports REPLACE "${import}" "\\2")
  foreach(imported IN LISTS imports)
    caseprof_link_module(${folder} ${imported} "${importers};${module}")
  endforeach()
  string(REGEX MATCHALL "\nexport (async function|function|class|const) [A-Za-z_]+" exports "${code}")
  list(TRANSFORM exports REPLACE ".* " "")
  list(JOIN exports ", " exports)
  string(REGEX REPLACE "${import}" "\nconst \\1 = modules.\\2" code "${code}")
  string(REPLACE "\nexport " "\n" code "${code}")
  set(script "${script}modules.${module} = (() => {\n${code}return { ${exports} };\n})();\n" PARENT_SCOPE)
  set(linked ${linked} ${module} PARENT_SCOPE)
endfunction()

# caseprof_embed_modules(TARGET FOLDER) embeds web/FOLDER/main.js and all that it imports as "web/FOLDER.js.hpp".
# They become one script, since a page opened from disk cannot import. Modules use only the forms
# `import { a, b } from "./c.js"` and `export DECLARATION`.
function(caseprof_embed_modules target folder)
  set(script "\"use strict\";\nconst modules = {};\n")
  set(linked "")
  caseprof_link_module(${folder} main "")
  caseprof_write_web_header(${target} ${folder}.js "${script}")
endfunction()
