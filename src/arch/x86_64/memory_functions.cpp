#include "arch/hidden_functions.hpp"

asm(CASEPROF_HIDDEN_FUNCTIONS R"(
  .pushsection .text
  probe_function memcpy
  mov %rdi, %rax
  mov %rdx, %rcx
  rep movsb
  end_probe_function memcpy

  probe_function memmove
  mov %rdi, %rax
  mov %rdx, %rcx
  mov %rdi, %r8
  sub %rsi, %r8
  cmp %rdx, %r8
  jae 2f
1:
  movzbl -1(%rsi,%rcx), %edx
  mov %dl, -1(%rdi,%rcx)
  loop 1b
2:
  rep movsb
  end_probe_function memmove

  probe_function memset
  mov %rdi, %r8
  mov %esi, %eax
  mov %rdx, %rcx
  rep stosb
  mov %r8, %rax
  end_probe_function memset
  .popsection
)");
