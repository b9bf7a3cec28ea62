caseprof_component(runner SOURCES case_runner.cpp measurement.cpp timed_part.cpp name_filter.cpp run.cpp USES caseprof_capture caseprof_suites PkgConfig::RE2)
