#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runner/paired_run.hpp"

namespace caseprof::cli {

struct CompareOptions {
  runner::PairingOptions pairing;
  std::optional<std::filesystem::path> json;
  std::optional<std::filesystem::path> markdown;
};

struct ViewOptions {
  std::optional<std::string> metric;
  std::size_t limit = 25;
  bool by_inclusive = false;
  bool tree = false;
  std::optional<std::string> callers;
};

struct Options {
  std::filesystem::path output = "caseprof-out";
  bool list = false;
  bool no_index = false;
  std::vector<std::string> suites;
  bool no_children = false;
  std::chrono::nanoseconds duration{};  // zero for no limit
  capture::Caller caller;
  runner::RunOptions run;
  CompareOptions compare;
  ViewOptions view;
  bool no_budgets = false;
  capture::SectionOptions section;  // the part that only sections have
  // The text of every option that was set, for run.json.
  std::map<std::string, std::string> given;
};

// Which commands an option belongs to, and whether a section in code may set it.
enum Scope : unsigned {
  for_run = 1U << 0,
  for_section = 1U << 1,
  for_attach = 1U << 2,
  for_report = 1U << 3,
  for_compare = 1U << 4,
  for_top = 1U << 5,
  for_convert = 1U << 6,
};

// The value name of an option that takes every operand after it too.
inline constexpr std::string_view several_paths = "PATH...";
// That of an option whose values add up: flags, lines of its variable, or items of an array in the file.
inline constexpr std::string_view one_per_line = "EVENT";

using Choices = std::vector<std::string>;

struct OptionSpec {
  std::string_view name;
  char letter;                  // zero if it has no short form
  std::string_view value_name;  // empty for a switch
  unsigned scope;
  std::string_view help;
  void (*set)(Options&, const std::string& text);  // throws BadValue
  Choices (*choices)() = nullptr;                  // for an option whose values are a few words
};

std::span<const OptionSpec> option_specs();
// "unknown option 'x'", with the nearest known name if there is one.
std::string unknown_option_text(std::string_view name, std::string_view prefix, unsigned scope);

}  // namespace caseprof::cli
