// The hook of makecontext, which takes any number of arguments, so that only a jump can pass them on.

asm(R"(
  .pushsection .text
  .balign 4
  .globl makecontext
  .type makecontext, %function
makecontext:
  .cfi_startproc
  hint #34  // bti c
  stp x29, x30, [sp, #-80]!
  .cfi_def_cfa_offset 80
  .cfi_offset x29, -80
  .cfi_offset x30, -72
  stp x0, x1, [sp, #16]
  stp x2, x3, [sp, #32]
  stp x4, x5, [sp, #48]
  stp x6, x7, [sp, #64]
  bl caseprof_before_makecontext
  mov x16, x0
  ldp x0, x1, [sp, #16]
  ldp x2, x3, [sp, #32]
  ldp x4, x5, [sp, #48]
  ldp x6, x7, [sp, #64]
  ldp x29, x30, [sp], #80
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  br x16
  .cfi_endproc
  .size makecontext, . - makecontext
  .popsection
)");
