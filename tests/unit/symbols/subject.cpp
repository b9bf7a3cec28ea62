// Prints "LABEL ADDRESS LINE" for places whose frames are known. Addresses are the file's own.
#include <link.h>
#include <stdio.h>
#include <string.h>

namespace {

volatile int sink;
unsigned long load_bias;

}  // namespace

extern "C" __attribute__((noinline)) void print_place(const char* label, int line) {
  printf("%s %lx %d\n", label, reinterpret_cast<unsigned long>(__builtin_return_address(0)) - 1 - load_bias,
         line);
}

// The store keeps the call from becoming a jump.
#define PLACE(label) (print_place(label, __LINE__), sink = __LINE__)
#define INLINED __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))

namespace shop {

struct Cart {
  INLINED void total(long count) const { PLACE("method"), sink = static_cast<int>(count); }
};

namespace {
INLINED inline void weigh(const Cart& cart, unsigned long grams, const char* const /*unit*/) {
  PLACE("local"), cart.total(static_cast<long>(grams));
}
}  // namespace

OUT_OF_LINE void checkout(int items) {
  PLACE("outer"), weigh(Cart(), items, "g");
  const auto first = [](int value) INLINED { PLACE("first_lambda"), sink = value; };
  const auto second = [&](char value) INLINED { PLACE("second_lambda"), sink = value + items; };
  first(items);
  second('x');
}

// GCC clones this for its constant argument.
static OUT_OF_LINE void cloned(int factor, int /*unused*/) { PLACE("clone"), sink = sink * factor; }

}  // namespace shop

// Unused, and so large that once discarded to address 0 it lies over all the rest.
void discarded() { asm volatile(".fill 30000, 1, 0x90"); }

asm(R"(
  .pushsection .text
  .globl sized, __sized_alias, past_sized
  .type sized, @function
  .type __sized_alias, @function
__sized_alias:
sized:
  ret
  .size sized, 1
  .size __sized_alias, 1
past_sized:
  ret
  .popsection
)");
extern "C" void sized();

int main(int argc, char** argv) {
  dl_iterate_phdr([](dl_phdr_info* program, size_t, void*) { return load_bias = program->dlpi_addr, 1; },
                  nullptr);
  shop::checkout(argc);
  shop::cloned(3, argc);
  sized();
  sink = static_cast<int>(strlen(argv[0]));

  // The program's code as the kernel mapped it: its address, and its file offset in place of a line.
  FILE* maps = fopen("/proc/self/maps", "r");
  unsigned long start = 0;
  unsigned long offset = 0;
  char access[5] = "";
  while (access[2] != 'x' && fscanf(maps, "%lx-%*x %4s %lx%*[^\n]", &start, access, &offset) == 3) {
  }
  printf("mapping %lx %lu\n", start - load_bias, offset);
}
