// GCC records no symbol for a template that is made for a local type.

#include <vector>

#include "spin.h"

#ifndef PLACEMENT
#define PLACEMENT always_inline
#endif

namespace {
struct Local {};
}  // namespace

template <typename Items, typename Visit, int Count>
[[gnu::PLACEMENT]] inline void each(const typename Items::value_type*, Visit) {
  SPIN_MS(Count);
}

int main() {
  auto visit = [](const char*) {};
  each<std::vector<Local>, decltype(visit), 30>(nullptr, visit);
}
