#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "capture/capture.hpp"

namespace caseprof::capture {

// What becomes of a section that runs again.
enum class Rerun : std::uint8_t { overwrite, keep, merge, first };

struct SectionOptions {
  Choice choice;
  std::filesystem::path output;
  bool output_is_named_in_code = false;
  bool tracing_is_chosen_in_code = false;
  Rerun rerun = Rerun::overwrite;
  bool is_added_up = false;  // merges only because no `rerun` was given, so its files may lag
  bool strict = false;
  std::optional<bool> enable;
};

// From the "name=value" options in a program's code and the configuration behind them. Throws on a bad one.
using ConfigureSection = std::function<SectionOptions(const std::vector<std::string>& assignments)>;

}  // namespace caseprof::capture
