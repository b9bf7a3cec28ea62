// Needs no libc, so that it can be built for any loader.
void _start(void) {
#ifdef __i386__
  __asm__ volatile("int $0x80" : : "a"(1), "b"(0));
#else
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
#endif
}
