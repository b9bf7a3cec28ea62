#include "arch/hidden_functions.hpp"

asm(CASEPROF_HIDDEN_FUNCTIONS R"(
  .pushsection .text
  probe_function memcpy
  mov x3, x0
1:
  cmp x2, #16
  b.lo 2f
  ldp x4, x5, [x1], #16
  stp x4, x5, [x3], #16
  sub x2, x2, #16
  b 1b
2:
  cbz x2, 3f
  ldrb w4, [x1], #1
  strb w4, [x3], #1
  sub x2, x2, #1
  b 2b
3:
  end_probe_function memcpy

  probe_function memmove
  sub x3, x0, x1
  cmp x3, x2
  b.hs memcpy
1:
  sub x2, x2, #1
  ldrb w4, [x1, x2]
  strb w4, [x0, x2]
  cbnz x2, 1b
  end_probe_function memmove

  probe_function memset
1:
  cbz x2, 2f
  sub x2, x2, #1
  strb w1, [x0, x2]
  b 1b
2:
  end_probe_function memset
  .popsection
)");
