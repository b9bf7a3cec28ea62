#pragma once

#include <string>

#include "profile/metric.hpp"

namespace caseprof::formats {

// No file format says what a metric means, so this goes by the names that pprof's writers have settled on.
profile::Metric sample_type(std::string name, std::string unit);

}  // namespace caseprof::formats
