caseprof_component(os SOURCES files.cpp USES Threads::Threads)
