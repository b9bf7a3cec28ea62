// Both a program and a plugin.

#include <memory>
#include <new>

#include "blocks.h"

namespace {

constexpr std::align_val_t wide{64};
volatile std::size_t too_much = SIZE_MAX / 4;

}  // namespace

extern "C" {

FRAME void every_form() {
  operator delete(used(operator new(1)));
  operator delete[](used(operator new[](2)));
  operator delete(used(operator new(4)), 4);
  operator delete[](used(operator new[](8)), 8);
  operator delete(used(operator new(16, std::nothrow)), std::nothrow);
  operator delete[](used(operator new[](32, std::nothrow)), std::nothrow);
  operator delete(used(operator new(65, wide)), wide);
  operator delete[](used(operator new[](128, wide)), wide);
  operator delete(used(operator new(256, wide)), 256, wide);
  operator delete[](used(operator new[](512, wide)), 512, wide);
  operator delete(used(operator new(1024, wide, std::nothrow)), wide, std::nothrow);
  operator delete[](used(operator new[](2048, wide, std::nothrow)), wide, std::nothrow);
}

FRAME void on_no_memory() {
  CHURN(1, 33);
  std::set_new_handler(nullptr);
}

FRAME void after_throwing() { LEAK(1, 44); }

FRAME void enter() {
  every_form();
  REQUIRE(used(operator new(too_much, std::nothrow)) == nullptr);
  std::set_new_handler(on_no_memory);
  try {
    used(operator new[](too_much));
  } catch (const std::bad_alloc&) {
    after_throwing();
  }
}
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int count, char** /*arguments*/) {
  enter();
  // Never run. As in any real program, it brings std::__throw_bad_alloc in from a static runtime.
  if (count > 1) used(std::allocator<int>().allocate(too_much));
}
