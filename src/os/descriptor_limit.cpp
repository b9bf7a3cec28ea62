#include "os/descriptor_limit.hpp"

namespace caseprof::os {

const rlimit& original_descriptor_limit() {
  static const rlimit limit = [] {
    rlimit current{};
    ::getrlimit(RLIMIT_NOFILE, &current);
    return current;
  }();
  return limit;
}

void raise_descriptor_limit() {
  const rlimit raised{original_descriptor_limit().rlim_max, original_descriptor_limit().rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &raised);
}

}  // namespace caseprof::os
