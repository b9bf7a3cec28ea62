# What any preloaded library needs in order to do no harm. Each has a copy.
add_library(caseprof_guards INTERFACE)
target_sources(caseprof_guards INTERFACE exec_hooks.cpp next_calls.cpp seccomp_filter.cpp seccomp_hooks.cpp)
