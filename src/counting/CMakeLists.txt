add_subdirectory(hooks)
caseprof_component(counting
  SOURCES counted_stacks.cpp counter.cpp dump.cpp plain_copies.cpp session.cpp test_stacks.cpp valgrind.cpp
  USES caseprof_analysis caseprof_record PkgConfig::RE2)
