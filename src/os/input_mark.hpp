#pragma once

#include <sys/types.h>

#include "os/descriptor.hpp"

namespace caseprof::os {

// Remembers the state of the standard input, so that a program can be given the same input again.
class InputMark {
 public:
  InputMark();

  // False if the input cannot be rewound and some of it was, or may have been, read since the mark.
  bool restore() const;

 private:
  off_t offset_;              // negative unless it is seekable
  bool is_complete_ = false;  // no writer is left, so the count of bytes alone tells
  int waiting_bytes_ = 0;
  Descriptor reads_;  // readable once anyone has read from it
};

}  // namespace caseprof::os
