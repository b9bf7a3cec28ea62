#include <cstdio>

#include "containers.hpp"

int main() {
  std::size_t entries = 0;
  for (int round = 0; round < container_rounds; ++round) entries += fill_map();
  std::printf("%zu\n", entries);
}
