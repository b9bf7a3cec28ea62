caseprof_component(analysis
  SOURCES c_library.cpp names.cpp own_code.cpp roles.cpp
  USES caseprof_results caseprof_suites ${CMAKE_DL_LIBS})
