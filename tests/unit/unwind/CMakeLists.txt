# Also used by the benchmark.
add_library(unwind_own_process STATIC own_process.cpp)
target_include_directories(unwind_own_process PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unwind_own_process PUBLIC caseprof_unwind PkgConfig::ELFUTILS)
target_compile_options(unwind_own_process PRIVATE -O0)

caseprof_unit_test(unwind
  SOURCES cfi_test.cpp damage_test.cpp frame_shape_test.cpp stacks_test.cpp stepping_test.cpp
  USES unwind_own_process ${CMAKE_DL_LIBS})
target_compile_definitions(unwind_test PRIVATE SUBJECT_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

caseprof_unwinder(unwind_aarch64 aarch64)
target_compile_definitions(caseprof_unwind_aarch64 PUBLIC CASEPROF_UNWIND_AARCH64)
target_compile_options(caseprof_unwind_aarch64 PRIVATE -O0)
caseprof_unit_test(unwind_aarch64 SOURCES aarch64_test.cpp USES caseprof_unwind_aarch64)

# unwind_subject(NAME flag...) builds subject.c as NAME.so.
function(unwind_subject name)
  add_library(unwind_subject_${name} MODULE subject.c)
  target_compile_options(unwind_subject_${name} PRIVATE -O2 -fno-optimize-sibling-calls ${ARGN})
  target_link_options(unwind_subject_${name} PRIVATE LINKER:-z,lazy ${ARGN})
  set_target_properties(unwind_subject_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  add_dependencies(unwind_test unwind_subject_${name})
endfunction()

unwind_subject(optimised -fomit-frame-pointer)
unwind_subject(framed -fno-omit-frame-pointer)
unwind_subject(lld -fuse-ld=lld)
unwind_subject(lld_ibt -fuse-ld=lld -fcf-protection)
target_link_options(unwind_subject_lld_ibt PRIVATE -nostartfiles)  # they would turn IBT off
unwind_subject(no_tables -fno-omit-frame-pointer -fno-asynchronous-unwind-tables -fno-unwind-tables)
