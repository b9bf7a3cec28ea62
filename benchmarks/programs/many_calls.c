// 7,049,155 calls of one function.

__attribute__((noinline)) static int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(void) { return fibonacci(32) == 2178309 ? 0 : 1; }
