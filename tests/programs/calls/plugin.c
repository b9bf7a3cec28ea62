// Built twice with names of one length, so that two functions come to have the same address.
static void NAME(void) { __asm__ volatile(""); }

void (*entry)(void) = NAME;
