include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

caseprof_component(report SOURCES index_page.cpp phrases.cpp run_printer.cpp terminal.cpp USES caseprof_results)
caseprof_embed(caseprof_report index.css)
