#include <cstddef>

#include "blocks.h"

namespace {

alignas(std::max_align_t) char pool[64];

}  // namespace

FRAME void* operator new(std::size_t /*size*/) { return pool; }
FRAME void operator delete(void* /*block*/) noexcept {}
FRAME void operator delete(void* /*block*/, std::size_t /*size*/) noexcept {}

int main() {
  REQUIRE(used(operator new[](8)) == pool);
  CHURN(3, 10);
}
