caseprof_component(doctor SOURCES checks.cpp obstacles.cpp recordings.cpp trials.cpp USES caseprof_counting)
