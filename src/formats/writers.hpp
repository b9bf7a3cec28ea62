#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace caseprof::formats {

struct Writer {
  std::string_view name;  // as --format spells it
  std::string_view extension;
  bool is_always_stored = false;
  bool holds_every_metric = false;
  std::string (*write)(const profile::Profile& profile, std::string_view title) = nullptr;
  bool holds_negative_values = false;
  bool holds_notes = false;
  bool is_for_pipes = false;  // written to standard output, which has no extension
};

template <std::string (*write)(const profile::Profile&)>
std::string untitled(const profile::Profile& profile, std::string_view /*title*/) {
  return write(profile);
}

// Those that CMakeLists.txt names.
std::span<const std::reference_wrapper<const Writer>> writers();

}  // namespace caseprof::formats
