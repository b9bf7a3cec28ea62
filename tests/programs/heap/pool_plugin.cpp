// A plugin whose own operators serve it and its C++ runtime.
#include <cstddef>

#include "blocks.h"

namespace {

alignas(std::max_align_t) char pool[64];
int releases = 0;

}  // namespace

FRAME void* operator new(std::size_t /*size*/) { return pool; }
FRAME void operator delete(void* /*block*/) noexcept { ++releases; }
FRAME void operator delete(void* /*block*/, std::size_t /*size*/) noexcept { ++releases; }

extern "C" FRAME void enter() {
  void* object = used(operator new(8));
  operator delete(object);
  void* array = used(operator new[](16));
  operator delete[](array);
  REQUIRE(object == pool && array == pool && releases == 2);
}
