target_sources(caseprof_probe PRIVATE span_writer.cpp)
