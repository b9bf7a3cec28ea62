caseprof_component(runner
  SOURCES budget_check.cpp case_runner.cpp count_queue.cpp counting.cpp paired_counts.cpp prerequisites.cpp
    finished_case.cpp launcher.cpp measurement.cpp name_filter.cpp paired_run.cpp
    program_identity.cpp round_sum.cpp rounds.cpp run.cpp scheduler.cpp selection.cpp timed_part.cpp
  USES caseprof_sections caseprof_compare caseprof_suites PkgConfig::RE2)
