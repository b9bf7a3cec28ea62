caseprof_component(suites
  SOURCES benchmark.cpp benchmark_listing.cpp command.cpp
          ctest.cpp ctest_listing.cpp ctest_regex.cpp ctest_verdict.cpp
          executable.cpp framework.cpp gtest.cpp
          gtest_filter.cpp gtest_verdict.cpp invocation.cpp report_file.cpp suite.cpp
  USES caseprof_os PkgConfig::ELFUTILS PkgConfig::RE2 nlohmann_json::nlohmann_json)
target_include_directories(caseprof_suites SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
target_sources(caseprof_suites PRIVATE
  catch2.cpp catch2_arguments.cpp catch2_filter.cpp catch2_listing.cpp catch2_report.cpp doctest.cpp
  doctest_report.cpp listed_test.cpp)
target_link_libraries(caseprof_suites PRIVATE PkgConfig::RE2 pugixml::pugixml)
