caseprof_component(suites
  SOURCES
    benchmark.cpp benchmark_listing.cpp benchmark_log.cpp benchmark_report.cpp
    catch2.cpp catch2_arguments.cpp catch2_filter.cpp catch2_listing.cpp catch2_report.cpp
    ctest.cpp ctest_arguments.cpp ctest_folder.cpp ctest_listing.cpp ctest_regex.cpp ctest_resources.cpp
    ctest_verdict.cpp
    doctest.cpp doctest_report.cpp
    gtest.cpp gtest_filter.cpp gtest_report.cpp gtest_verdict.cpp
    command.cpp executable.cpp framework.cpp invocation.cpp json_report.cpp listed_test.cpp
    local_number.cpp mixed_program.cpp suite.cpp
  USES caseprof_results PkgConfig::ELFUTILS PkgConfig::RE2 nlohmann_json::nlohmann_json pugixml::pugixml)
target_include_directories(caseprof_suites SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
