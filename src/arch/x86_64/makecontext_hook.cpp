// The hook of makecontext, which takes any number of arguments, so that only a jump can pass them on.

asm(R"(
  .pushsection .text
  .globl makecontext
  .type makecontext, @function
makecontext:
  .cfi_startproc
  .irp name, rdi, rsi, rdx, rcx, r8, r9, rax
  push %\name
  .cfi_adjust_cfa_offset 8
  .endr
  call caseprof_before_makecontext
  mov %rax, %r11
  .irp name, rax, r9, r8, rcx, rdx, rsi, rdi
  pop %\name
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc
  .size makecontext, . - makecontext
  .popsection
)");
