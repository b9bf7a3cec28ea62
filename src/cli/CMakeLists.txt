add_library(caseprof_commands OBJECT
  budget_config.cpp command_line.cpp config_file.cpp main.cpp options.cpp profile_input.cpp
  completion.cpp manual.cpp section_host.cpp settings.cpp toml_file.cpp values.cpp
  attach_command.cpp bisect_command.cpp history_command.cpp findings.cpp revision_builds.cpp
  compare_builds.cpp compare_command.cpp compare_sides.cpp convert_command.cpp top_command.cpp
  doctor_command.cpp guest_command.cpp helper_command.cpp report_command.cpp run_command.cpp verdict_command.cpp)
target_link_libraries(caseprof_commands PUBLIC caseprof_doctor caseprof_revisions caseprof_report tomlplusplus::tomlplusplus)
target_compile_definitions(caseprof_commands PRIVATE CASEPROF_VERSION="${PROJECT_VERSION}")
set_target_properties(caseprof_commands PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_executable(caseprof_cli)
target_link_libraries(caseprof_cli PRIVATE caseprof_commands)
# Otherwise every child of a keeper would look up the same functions before it executes its case.
target_link_options(caseprof_cli PRIVATE LINKER:-z,now)
set_target_properties(caseprof_cli PROPERTIES
  OUTPUT_NAME caseprof
  RUNTIME_OUTPUT_DIRECTORY ${caseprof_build_prefix}/${CMAKE_INSTALL_BINDIR})
add_dependencies(caseprof_cli caseprof caseprof_counting_hooks caseprof_cutter caseprof_gate)
add_executable(caseprof::cli ALIAS caseprof_cli)

# The library starts the command as its recorder, so building a program that links the one builds the other.
add_library(caseprof_recorder INTERFACE)
add_dependencies(caseprof_recorder caseprof_cli)
target_link_libraries(caseprof INTERFACE $<BUILD_INTERFACE:caseprof_recorder>)

if(CASEPROF_INSTALL)
  add_custom_command(TARGET caseprof_cli POST_BUILD
    COMMAND caseprof_cli --manual > caseprof.1
    COMMAND gzip --best --no-name --force caseprof.1
    COMMAND caseprof_cli --completion bash > caseprof.bash
    COMMAND caseprof_cli --completion zsh > _caseprof
    COMMAND caseprof_cli --completion fish > caseprof.fish
    BYPRODUCTS caseprof.1.gz caseprof.bash _caseprof caseprof.fish
    VERBATIM)
endif()
