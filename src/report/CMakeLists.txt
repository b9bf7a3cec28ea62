include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

caseprof_component(report
  SOURCES comparison_json.cpp comparison_phrases.cpp comparison_text.cpp
    comparison_page.cpp culprits_text.cpp history_chart.cpp history_page.cpp
    early_details.cpp index_page.cpp page.cpp page_case_detail.cpp page_profile.cpp profile_page.cpp
    overview_text.cpp phrases.cpp run_printer.cpp terminal.cpp top_text.cpp
  USES caseprof_analysis caseprof_compare)
target_link_libraries(caseprof_report PRIVATE nlohmann_json::nlohmann_json)
caseprof_embed(caseprof_report history.css)
caseprof_embed(caseprof_report viewer/viewer.css)
caseprof_embed_script(caseprof_report viewer/main.js)
