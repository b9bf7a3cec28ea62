target_sources(caseprof_probe PRIVATE call_hooks.cpp shadow_stack.cpp tree_writer.cpp)
