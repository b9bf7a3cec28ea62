#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runner/paired_run.hpp"

namespace caseprof::cli {

// Options come in groups. Each command's type has those that it takes.
struct OutputOption {
  std::filesystem::path output = "caseprof-out";
};

struct MetricOption {
  std::optional<std::string> metric;
};

struct IndexOption {
  bool no_index = false;
};

struct RunOnly {
  bool list = false;
  bool no_budgets = false;
  bool one_process = false;
  std::vector<std::string> suites;
  std::optional<std::size_t> jobs = 1;
  std::optional<std::size_t> rounds;
};

struct AttachOnly {
  bool no_children = false;
  std::chrono::nanoseconds duration{};  // zero for no limit
};

enum class FailOn : std::uint8_t { regression, suspect, undecided };

struct Findings {
  std::optional<std::filesystem::path> json;
  std::optional<std::filesystem::path> markdown;
  FailOn fail_on = FailOn::suspect;
};

struct RevisionOptions {
  std::optional<std::string> revisions;
  std::optional<std::string> build;
};

struct TopOnly {
  std::size_t limit = 25;
  bool by_inclusive = false;
  bool tree = false;
  std::optional<std::string> callers;
};

template <typename Group>
using Setter = void (*)(Group&, const std::string& text);  // throws BadValue
using AnySetter =
    std::variant<Setter<OutputOption>, Setter<MetricOption>, Setter<IndexOption>, Setter<RunOnly>,
                 Setter<AttachOnly>, Setter<Findings>, Setter<RevisionOptions>, Setter<TopOnly>,
                 Setter<capture::Choice>, Setter<capture::Caller>, Setter<sections::Conduct>,
                 Setter<runner::SelectionOptions>, Setter<runner::Execution>, Setter<runner::PairingOptions>>;

// Which commands an option belongs to, and whether a section in code may set it.
enum Scope : unsigned {
  for_run = 1U << 0,
  for_section = 1U << 1,
  for_attach = 1U << 2,
  for_report = 1U << 3,
  for_compare = 1U << 4,
  for_top = 1U << 5,
  for_convert = 1U << 6,
  for_bisect = 1U << 7,
  for_history = 1U << 8,
};

template <typename... Groups>
struct OptionsOf : OutputOption, Groups... {
  std::map<std::string, std::string> given;  // the text of every option that was set, for run.json
};

using ReportOptions = OptionsOf<>;
using SectionOptions = OptionsOf<capture::Choice, sections::Conduct>;
using AttachOptions = OptionsOf<capture::Choice, capture::Caller, IndexOption, AttachOnly>;
using RunOptions = OptionsOf<capture::Choice, sections::Conduct, runner::SelectionOptions, runner::Execution,
                             capture::Caller, IndexOption, RunOnly>;
// For `bisect` too.
using CompareOptions =
    OptionsOf<capture::Choice, sections::Conduct, runner::SelectionOptions, runner::Execution,
              runner::PairingOptions, MetricOption, Findings, RevisionOptions>;
using HistoryOptions = OptionsOf<capture::Choice, sections::Conduct, runner::SelectionOptions,
                                 runner::Execution, runner::PairingOptions, RevisionOptions>;
using ConvertOptions = OptionsOf<capture::Choice, runner::SelectionOptions, MetricOption>;
using TopOptions = OptionsOf<capture::Choice, runner::SelectionOptions, MetricOption, TopOnly>;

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
  std::string_view help_pattern;  // {} stands for its choices
  AnySetter set;
  Choices (*choices)() = nullptr;  // for an option whose values are a few words

  std::string help() const;
};

std::span<const OptionSpec> option_specs();
// "unknown option 'x'", with the nearest known name if there is one.
std::string unknown_option_text(std::string_view name, std::string_view prefix, unsigned scope);

}  // namespace caseprof::cli
