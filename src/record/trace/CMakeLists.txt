target_sources(caseprof_record PRIVATE
  buffers.cpp instance.cpp kernel_ids.cpp traced_threads.cpp tracefs.cpp tracepoints.cpp tracer.cpp)
target_link_libraries(caseprof_record PRIVATE PkgConfig::TRACING)
