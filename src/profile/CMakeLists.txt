caseprof_component(profile SOURCES profile.cpp totals.cpp USES tsl::robin_map)
