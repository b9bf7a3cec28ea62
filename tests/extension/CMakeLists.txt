# A caseprof with one more profiler, framework and format. Each is a file here, and a name at the end of its table.
add_executable(extended_cli)
target_link_libraries(extended_cli PRIVATE caseprof_commands)
target_compile_options(extended_cli PRIVATE -O0)
set_target_properties(extended_cli PROPERTIES OUTPUT_NAME caseprof-extended RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

function(extend component type kind name)
  get_target_property(names caseprof_${component} CASEPROF_TABLE)
  caseprof_table(extended_cli ${component} ${type} ${kind} ${names} ${name})
endfunction()

extend(profilers ProfilerKind profiler_kind faults)
extend(suites Framework framework lines)
extend(formats Writer writer totals)
