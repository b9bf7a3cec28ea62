set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(strict_warnings -Wpedantic -Wshadow -Wconversion)

known_program(steps SOURCES steps.c OPTIONS ${strict_warnings} LINK caseprof::caseprof)
known_program(scopes SOURCES scopes.cpp OPTIONS ${strict_warnings} LINK caseprof::caseprof)
known_program(scopes_disabled SOURCES scopes.cpp OPTIONS ${strict_warnings} -DCASEPROF_DISABLE)
target_include_directories(latency_scopes_disabled PRIVATE ${PROJECT_SOURCE_DIR}/include)
