find_program(SUBJECT_GCC g++ REQUIRED)
find_program(SUBJECT_CLANG clang++ REQUIRED)

# One program, built in every way that changes how it is named.
set(subject_source ${CMAKE_CURRENT_SOURCE_DIR}/subject.cpp)
function(symbols_subject name compiler)
  add_custom_command(OUTPUT ${name} DEPENDS ${subject_source} VERBATIM
    COMMAND ${compiler} -O2 -g -Wl,--build-id ${ARGN} ${subject_source} -o ${name})
  target_sources(symbols_subjects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()
add_custom_target(symbols_subjects)
symbols_subject(gcc ${SUBJECT_GCC})
symbols_subject(gcc_dwarf4 ${SUBJECT_GCC} -gdwarf-4 -no-pie -Wl,--build-id=none)
symbols_subject(gcc_lto ${SUBJECT_GCC} -flto)
symbols_subject(gcc_split ${SUBJECT_GCC} -gsplit-dwarf)
symbols_subject(gcc_static ${SUBJECT_GCC} -static)
symbols_subject(gcc_ibt ${SUBJECT_GCC} -fcf-protection -Wl,-z,ibtplt)
symbols_subject(gcc_collected ${SUBJECT_GCC} -ffunction-sections -Wl,--gc-sections)
symbols_subject(clang ${SUBJECT_CLANG} -fuse-ld=lld)
symbols_subject(clang_dwarf4 ${SUBJECT_CLANG} -gdwarf-4)
symbols_subject(clang_lto ${SUBJECT_CLANG} -fuse-ld=lld -flto=thin)
symbols_subject(clang_collected ${SUBJECT_CLANG} -fuse-ld=lld -ffunction-sections -Wl,--gc-sections)

caseprof_unit_test(symbols SOURCES debug_files_test.cpp object_file_test.cpp text_tables_test.cpp USES caseprof_process caseprof_symbols)
target_compile_definitions(symbols_test PRIVATE
  SUBJECT_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" SUBJECT_SOURCE="${subject_source}")
add_dependencies(symbols_test symbols_subjects)
