target_sources(caseprof_profilers PRIVATE
  latency_profiler.cpp latency_report.cpp sequences.cpp span_stack.cpp span_totals.cpp timeline.cpp)
target_link_libraries(caseprof_profilers PRIVATE nlohmann_json::nlohmann_json)
