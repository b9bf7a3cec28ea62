set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

known_program(events SOURCES events.c LINK caseprof::caseprof)
known_program(allocations SOURCES allocations.c)
