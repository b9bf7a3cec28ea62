caseprof_component(analysis
  SOURCES c_library.cpp headline.cpp heaviest_stack.cpp
    main_thread.cpp names.cpp overview.cpp own_code.cpp roles.cpp rust_roles.cpp
    distribution.cpp per_iteration.cpp recent_profiles.cpp sum.cpp surplus.cpp
  USES caseprof_results caseprof_suites ${CMAKE_DL_LIBS})
