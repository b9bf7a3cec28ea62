find_program(RUSTC_PROGRAM rustc HINTS /usr/bin REQUIRED)

# Named as cargo would name them.
function(rust_tests name)
  add_custom_command(OUTPUT ${name} DEPENDS cases.rs VERBATIM
    COMMAND ${RUSTC_PROGRAM} --test --edition 2021 -D warnings -C opt-level=2 ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/cases.rs -o ${name})
  add_custom_target(rust_${name} ALL DEPENDS ${name})
endfunction()
rust_tests(cases-0123456789abcdef -g)
rust_tests(v0-0123456789abcdef -g -C symbol-mangling-version=v0)
