target_sources(caseprof_profilers PRIVATE
  distribution.cpp latency_profiler.cpp latency_report.cpp sequences.cpp span_stack.cpp timeline.cpp)
target_link_libraries(caseprof_profilers PRIVATE nlohmann_json::nlohmann_json)
