// A format of one line.

#include "formats/writers.hpp"

namespace caseprof::formats {
namespace {

std::string write_total(const profile::Profile& profile) {
  return std::to_string(profile.total(profile.default_metric)) + '\n';
}

}  // namespace

extern const Writer totals_writer{.name = "totals", .extension = ".total", .write = untitled<write_total>};

}  // namespace caseprof::formats
