file(GLOB hooks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/suites/*/cutter/*.cpp)
caseprof_preloaded(cutter report.cpp file_hooks.cpp signal_stack_hook.cpp ../probe/guards/passing_host.cpp ${hooks})
target_link_libraries(caseprof_cutter PRIVATE caseprof_guards)
target_include_directories(caseprof_cutter PRIVATE ${PROJECT_SOURCE_DIR}/include)
