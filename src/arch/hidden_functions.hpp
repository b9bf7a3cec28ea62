#pragma once

// Assembler macros for the probe's own copies of the functions that compilers call. ThreadSanitizer
// intercepts libc's and, blind to the probe's atomics, would report races on the shared memory in the tested
// program's name.
#define CASEPROF_HIDDEN_FUNCTIONS                                                                       \
  ".macro probe_function name\n .balign 4\n .globl \\name\n .hidden \\name\n .type \\name, %function\n" \
  "\\name:\n .cfi_startproc\n .endm\n"                                                                  \
  ".macro end_probe_function name\n ret\n .cfi_endproc\n .size \\name, . - \\name\n .endm\n"
