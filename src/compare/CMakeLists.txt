caseprof_component(compare
  SOURCES budgets.cpp case_change.cpp cause.cpp comparison.cpp decision.cpp student.cpp differential.cpp folders.cpp function_changes.cpp
    function_shares.cpp line_changes.cpp looks.cpp matching.cpp metric_change.cpp observation.cpp observed_case.cpp profiles.cpp rank_interval.cpp
  USES caseprof_analysis PkgConfig::RE2)
