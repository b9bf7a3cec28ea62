#pragma once

#include <string>
#include <vector>

#include "record/trace/instance.hpp"

namespace caseprof::record::trace {

struct Tracepoint {
  EventName event;
  std::string filter;  // empty for none
};

// The events that texts of the form "EVENT" or "EVENT if FILTER" ask for. Their filters are set in the
// instance, but none is enabled. Throws on an unknown name and on a filter that the kernel refuses.
std::vector<Tracepoint> choose_tracepoints(const std::vector<std::string>& texts, const Instance& instance);

}  // namespace caseprof::record::trace
