caseprof_component(suites
  SOURCES executable.cpp framework.cpp invocation.cpp json_report.cpp listed_test.cpp local_number.cpp
    run_reader.cpp rust_program.cpp suite.cpp
  USES caseprof_process caseprof_results caseprof_symbols PkgConfig::RE2 nlohmann_json::nlohmann_json pugixml::pugixml)
# Between equal evidence, the earlier one wins.
caseprof_table(caseprof_suites suites Framework framework
  gtest catch2 doctest boost benchmark libtest criterion cargo ctest meson pytest command)
include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
caseprof_embed_package(caseprof_suites pytest_session python/pytest_caseprof/session)
caseprof_embed_package(caseprof_suites meson_lister src/suites/meson)
target_include_directories(caseprof_suites SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
