#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::doctor {

enum class Works : std::uint8_t { yes, partly, no };

struct Finding {
  Works works = Works::yes;
  std::string found;
  std::string fix;  // empty if all works, or if `found` already names it
};

struct Result {
  std::string_view name;
  Finding finding;
};

struct Diagnosis {
  std::vector<Result> results;
  std::string_view engine;  // the one that `auto` would take; empty if neither works
};

// Tries each capability on children of this process, and changes no setting.
Diagnosis diagnose();

}  // namespace caseprof::doctor
