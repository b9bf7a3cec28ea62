caseprof_component(suites
  SOURCES benchmark.cpp benchmark_listing.cpp command.cpp executable.cpp framework.cpp gtest.cpp
          gtest_filter.cpp gtest_verdict.cpp invocation.cpp report_file.cpp suite.cpp
  USES caseprof_os PkgConfig::ELFUTILS nlohmann_json::nlohmann_json)
target_include_directories(caseprof_suites SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
