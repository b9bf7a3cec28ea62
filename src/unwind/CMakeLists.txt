caseprof_component(unwind
  SOURCES cfi.cpp eh_frame.cpp expression.cpp rule_cache.cpp step.cpp unwind.cpp unwind_table.cpp
          ${caseprof_arch}/frame_pointer.cpp ${caseprof_arch}/machine_code.cpp ${caseprof_arch}/stub_frames.cpp
          ${caseprof_arch}/undescribed_frames.cpp
  USES tsl::robin_map Threads::Threads)
