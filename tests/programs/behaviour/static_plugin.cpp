// A C program's plugin, with a C++ runtime of its own.
#include <cstdint>
#include <new>

namespace {

int handler_calls = 0;

void give_up() {
  ++handler_calls;
  std::set_new_handler(nullptr);
}

}  // namespace

extern "C" bool survives_failed_new() {
  std::set_new_handler(give_up);
  try {
    const volatile std::size_t too_much = PTRDIFF_MAX / 2;
    ::operator delete(::operator new(too_much));
  } catch (const std::bad_alloc&) {
    return handler_calls == 1;
  }
  return false;
}
