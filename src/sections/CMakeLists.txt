caseprof_component(sections
  SOURCES namesakes.cpp read_back.cpp section_run.cpp section_store.cpp sections.cpp
  USES caseprof_capture)
