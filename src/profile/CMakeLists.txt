caseprof_component(profile SOURCES fold.cpp profile.cpp thread_groups.cpp totals.cpp USES tsl::robin_map)
