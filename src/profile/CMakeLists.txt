caseprof_component(profile SOURCES fold.cpp profile.cpp totals.cpp USES tsl::robin_map)
