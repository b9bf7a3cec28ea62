#pragma once

#include <cstddef>

// A comparison that adds rounds looks at its data several times, and each look could mislead it. So it looks
// only at fixed numbers of rounds and once at the end, and these looks share the chance of a wrong interval.
namespace caseprof::compare {

bool is_interim_look(std::size_t rounds);

// The part of that chance for a look after so many rounds. The parts of one case's looks add up to less
// than 1.
double share_of_look(std::size_t rounds);

}  // namespace caseprof::compare
