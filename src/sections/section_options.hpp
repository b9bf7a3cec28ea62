#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "capture/capture.hpp"

namespace caseprof::sections {

// What becomes of a section that runs again.
enum class Rerun : std::uint8_t { overwrite, keep, merge, first };

// The options that only sections have.
struct Conduct {
  Rerun rerun = Rerun::overwrite;
  bool strict = false;
  std::optional<bool> enable;
};

struct SectionOptions : Conduct {
  capture::Choice choice;
  std::filesystem::path output;
  bool output_is_named_in_code = false;
  bool tracing_is_chosen_in_code = false;
  bool is_added_up = false;  // merges only because no `rerun` was given, so its files may lag
};

// From the "name=value" options in a program's code and the configuration behind them. Throws on a bad one.
using ConfigureSection = std::function<SectionOptions(const std::vector<std::string>& assignments)>;

}  // namespace caseprof::sections
