#pragma once

#include <exception>

#include "os/latch.hpp"

namespace caseprof::os {

// From the first call on, SIGINT, SIGTERM and SIGHUP set this latch instead of ending caseprof.
// A second SIGINT ends it at once.
const Latch& interrupt_latch();

// Makes a closed pipe or a file size limit a failed write instead of the end of caseprof.
void survive_failed_writes();

// Thrown where an interrupt leaves nothing to report.
class Interrupted : public std::exception {};

}  // namespace caseprof::os
