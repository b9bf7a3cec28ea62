// Its debug information names a source file in whichever folder it is run.
#line 1 "/proc/self/cwd/private/notes.c"
int main(void) {
  for (volatile long turn = 0; turn < 100000000; ++turn) {
  }
}
