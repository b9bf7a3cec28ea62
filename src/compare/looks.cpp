#include "compare/looks.hpp"

#include <algorithm>

namespace caseprof::compare {
namespace {

// From 1, for 3, 5, 7, 10, 15, 22... rounds; zero for any other number.
int interim_look_number(std::size_t rounds) {
  int number = 1;
  std::size_t planned = 3;
  for (; planned < rounds; planned += std::max<std::size_t>(planned / 2, 2)) ++number;
  return planned == rounds ? number : 0;
}

}  // namespace

bool is_interim_look(std::size_t rounds) { return interim_look_number(rounds) > 0; }

double share_of_look(std::size_t rounds) {
  const int number = interim_look_number(rounds);
  // The interim looks' parts add up to the other half, and fall slowly because the later ones decide close
  // cases.
  return number == 0 ? 0.5 : 2.0 / ((number + 3) * (number + 4));
}

}  // namespace caseprof::compare
