add_executable(caseprof_cli
  budget_config.cpp command_line.cpp config_file.cpp main.cpp options.cpp profile_input.cpp
  section_host.cpp toml_file.cpp values.cpp
  attach_command.cpp compare_command.cpp compare_sides.cpp convert_command.cpp top_command.cpp
  doctor_command.cpp helper_command.cpp report_command.cpp run_command.cpp)
target_link_libraries(caseprof_cli PRIVATE caseprof_doctor caseprof_runner caseprof_report tomlplusplus::tomlplusplus)
target_compile_definitions(caseprof_cli PRIVATE CASEPROF_VERSION="${PROJECT_VERSION}")
set_target_properties(caseprof_cli PROPERTIES
  OUTPUT_NAME caseprof
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}
  UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(caseprof_cli caseprof caseprof_gate)
