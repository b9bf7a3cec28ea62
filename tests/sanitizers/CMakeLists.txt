# CASEPROF_SANITIZE, like "address,undefined" or "thread", instruments the command and the unit tests. The
# library stays as it is, since it runs inside programs that have no such runtime.
set(CASEPROF_SANITIZE "" CACHE STRING "Sanitizers for the command and the unit tests")
add_library(sanitizer_options OBJECT options.c)
target_compile_definitions(sanitizer_options PRIVATE REPORT_PATH="${PROJECT_BINARY_DIR}/sanitizer-reports/report")
if(CASEPROF_SANITIZE)
  set(name $<TARGET_PROPERTY:NAME>)
  set(linked "$<NOT:$<IN_LIST:${name},caseprof$<SEMICOLON>caseprof_probe$<SEMICOLON>caseprof_gate$<SEMICOLON>caseprof_cutter$<SEMICOLON>caseprof_counting_hooks>>")
  # The unwinder's tests read their own frames, which must stay as written. The unwinder is instrumented.
  set(compiled "$<AND:${linked},$<NOT:$<IN_LIST:${name},unwind_test$<SEMICOLON>unwind_own_process>>>")
  # Instrumented code makes GCC see faults that are not there, hence -Wno-error. From -O1 on, inlining
  # makes functions so large that AddressSanitizer takes minutes over one unit.
  target_compile_options(caseprof_settings INTERFACE
    "$<${compiled}:-fsanitize=${CASEPROF_SANITIZE};-Og;-D_GLIBCXX_ASSERTIONS;-Wno-error>")
  # Linked in, so that they share one log and need not precede a preloaded library.
  target_link_options(caseprof_settings INTERFACE
    "$<${linked}:-fsanitize=${CASEPROF_SANITIZE};-static-libasan;-static-libubsan;-static-libtsan>")
  target_link_libraries(caseprof_cli PRIVATE sanitizer_options)
endif()
