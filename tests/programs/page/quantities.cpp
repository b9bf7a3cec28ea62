// Answers each line "VALUE UNIT WHOLE" with the quantity and its share, as caseprof spells them.
#include <iostream>

#include "text/quantity.hpp"

int main() {
  std::string unit;
  for (double value = 0, whole = 0; std::cin >> value >> unit >> whole;) {
    std::cout << caseprof::text::format_quantity(value, unit) << '|'
              << caseprof::text::format_share(value, whole) << '\n';
  }
}
