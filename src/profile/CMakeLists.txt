caseprof_component(profile SOURCES call_graph.cpp difference.cpp fold.cpp profile.cpp thread_groups.cpp totals.cpp USES tsl::robin_map)
