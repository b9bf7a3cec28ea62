#pragma once

#include <span>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace caseprof::formats {

struct Writer {
  std::string_view name;  // as --format spells it
  std::string_view extension;
  bool is_always_stored;
  bool holds_every_metric;
  std::string (*write)(const profile::Profile& profile, std::string_view title);
  bool holds_negative_values = false;
  bool holds_notes = false;
};

std::span<const Writer> writers();

}  // namespace caseprof::formats
