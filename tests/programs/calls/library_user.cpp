#include <array>

#include "spin.h"

extern "C" FRAME int own(int value) { return std::array{value, 0}.back(); }

int main() { return own(1) + own(2); }
