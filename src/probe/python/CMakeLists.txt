target_sources(caseprof_probe PRIVATE allocators.cpp call_events.cpp call_lane.cpp frames.cpp interpreter.cpp)
