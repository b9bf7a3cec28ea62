# caseprof_embed(TARGET file...) makes files of web/ available to the target's sources:
# "web/index.css.hpp" defines caseprof::web::index_css, a std::string_view.
# Editing such a file reruns CMake, so the headers exist for clang-tidy before anything is built.
function(caseprof_embed target)
  set(generated ${PROJECT_BINARY_DIR}/embedded)
  foreach(name IN LISTS ARGN)
    set(source ${PROJECT_SOURCE_DIR}/web/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} content)
    if(content MATCHES "]]>|</script|</style|\\)embedded\"")
      message(FATAL_ERROR "web/${name} contains '${CMAKE_MATCH_0}', which would end the text that embeds it")
    endif()
    string(MAKE_C_IDENTIFIER ${name} identifier)
    file(CONFIGURE OUTPUT ${generated}/web/${name}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace caseprof::web {
inline constexpr std::string_view @identifier@ = R"embedded(@content@)embedded";
}
]])
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
endfunction()
