caseprof_component(runner
  SOURCES budget_check.cpp case_runner.cpp count_queue.cpp counting.cpp paired_counts.cpp prerequisites.cpp
    finished_case.cpp jobs.cpp launcher.cpp measurement.cpp name_filter.cpp nested_programs.cpp paired_run.cpp
    program_identity.cpp round_sum.cpp rounds.cpp run.cpp scheduler.cpp selection.cpp timed_part.cpp
    shared_processes.cpp session/cut.cpp session/cut_log.cpp session/reported_session.cpp
    session/found_cases.cpp session/naming_queue.cpp session/open_case.cpp session/session.cpp
    session/session_runner.cpp session/spent.cpp session/stretch.cpp session/watchdog.cpp
  USES caseprof_sections caseprof_compare caseprof_suites PkgConfig::RE2)
