caseprof_component(unwind
  SOURCES cfi.cpp eh_frame.cpp expression.cpp rule_cache.cpp step.cpp unwind.cpp unwind_table.cpp
          frame_pointer.cpp x86_64_code.cpp x86_64_frames.cpp x86_64_stubs.cpp
  USES tsl::robin_map Threads::Threads)
