# caseprof_unwinder(NAME CPU) builds it for the stacks of that CPU, since it only reads bytes.
function(caseprof_unwinder name cpu)
  set(sources cfi.cpp eh_frame.cpp expression.cpp process_text.cpp rule_cache.cpp step.cpp unwind.cpp unwind_table.cpp)
  foreach(part hidden_registers machine_code stub_frames undescribed_frames)
    list(APPEND sources ../arch/${cpu}/${part}.cpp)
  endforeach()
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  caseprof_component(${name} SOURCES ${sources} USES tsl::robin_map Threads::Threads)
endfunction()

caseprof_unwinder(unwind ${CMAKE_SYSTEM_PROCESSOR})
