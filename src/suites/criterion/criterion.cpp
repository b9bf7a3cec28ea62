// criterion, the benchmark harness for Rust.

#include <fmt/format.h>

#include <algorithm>

#include "os/files.hpp"
#include "suites/criterion/criterion_report.hpp"
#include "suites/framework.hpp"
#include "suites/rust_program.hpp"

namespace caseprof::suites {
namespace {

// criterion reads its clock around whatever it times, and has no other pause.
constexpr LoopSymbols criterion_clock{
    .title = "criterion",
    .calls = {"*criterion*WallTime*Measurement*5start*", "*criterion*WallTime*Measurement*3end*"}};

Evidence detect_criterion(const Executable& executable) {
  const bool present =
      executable.has_constant({"Criterion ", "Benchmark"}) && executable.has_constant({"CRITERION_", "HOME"});
  return present ? Evidence::likely : Evidence::none;
}

std::string exact_rust_regex(std::string_view name) {
  std::string regex = "^";
  for (const char letter : name) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(letter) != std::string_view::npos) regex += '\\';
    regex += letter;
  }
  return regex + '$';
}

class CriterionSuite final : public Suite {
 public:
  explicit CriterionSuite(Invocation invocation)
      : invocation_(std::move(invocation)), only_tries_(invocation_.is_nested()) {
    const std::initializer_list<std::string_view> baselines{
        "--save-baseline",   "-s", "--baseline", "-b", "--baseline-lenient", "--load-baseline",
        "--discard-baseline"};
    bool is_test = false;
    for (const Argument& argument : split_arguments(
             invocation_.own_arguments(),
             {"--save-baseline", "-s", "--baseline", "-b", "--baseline-lenient", "--load-baseline", "--color",
              "-c", "--profile-time", "--sample-size", "--warm-up-time", "--measurement-time", "--nresamples",
              "--noise-threshold", "--confidence-level", "--significance-level", "--plotting-backend",
              "--output-format", "--format"})) {
      if (argument.name == "--list") throw own_listing_error(argument.name);
      if (argument.name == "--bench") only_tries_ = false;
      is_test = is_test || argument.name == "--test";
      if (argument.is_any_of(baselines)) {
        own_report_ = argument.name;
      } else if (argument.is_any_of({"", "--exact"})) {
        std::ranges::copy(argument.words, std::back_inserter(filter_));
      } else if (!argument.is_any_of({"--", "--bench", "--test", "--color", "-c", "--quiet", "--noplot", "-n",
                                      "--output-format", "--format", "--profile-time"})) {
        settings_.push_back(argument);
      }
    }
    only_tries_ = only_tries_ || is_test;
  }

  std::string_view framework() const override { return "criterion"; }
  const LoopSymbols* loop_symbols() const override { return only_tries_ ? nullptr : &criterion_clock; }
  CountedPart counted_part() const override { return CountedPart::single_iteration; }
  bool is_filtered() const override { return !filter_.empty(); }

  std::vector<Case> list(const RunCommand& run) override {
    std::vector<std::string> arguments{"--bench", "--list", "--measurement-time=0.5"};
    arguments.insert(arguments.end(), filter_.begin(), filter_.end());
    RustListing listing;
    try {
      listing = list_rust_cases(invocation_, arguments, "criterion", run);
    } catch (const NoListing&) {
      takes_fractions_ = false;  // before version 0.4
      std::erase(arguments, "--measurement-time=0.5");
      listing = list_rust_cases(invocation_, arguments, "criterion", run);
    }
    name_counts_ = count_names(listing.benchmarks);
    std::vector<Case> cases = number_cases(rust_suite_name(invocation_), listing.benchmarks);
    for (Case& listed : cases) {
      if (!own_report_.empty()) listed.warnings.push_back(unwritten_report_warning(own_report_));
      if (const int count = name_counts_.at(listed.id.name); count > 1) {
        listed.warnings.push_back(
            fmt::format("duplicate name: {0} benchmarks are called {1}, and the profile of each holds all "
                        "{0}. Rename them.",
                        count, listed.id.name));
      }
    }
    return cases;
  }

  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    os::Command command = only_tries(attempt) ? selecting(selected, {"--test"}) : rerun_command(selected);
    // The user's baselines stay as they are.
    command.environment["CRITERION_HOME"] = attempt.result_file;
    if (only_tries(attempt)) return command;
    command.environment["CRITERION_DEBUG"] = "1";  // which tells the iterations of the warm-up
    command.arguments.emplace_back("--noplot");
    const auto unless_given = [&](const std::string& flag, const std::string& value) {
      if (std::ranges::count(settings_, flag, &Argument::name) == 0)
        command.arguments.push_back(flag + '=' + value);
    };
    unless_given("--nresamples", "1001");  // its statistics are a third of a run, and change no estimate
    if (attempt.pace == Pace::usual) return command;
    unless_given("--sample-size", "10");
    unless_given("--warm-up-time", takes_fractions_ ? "0.01" : "1");
    unless_given("--measurement-time", !takes_fractions_             ? "1"
                                       : attempt.pace == Pace::brief ? "0.05"
                                                                     : "0.02");
    return command;
  }

  os::Command rerun_command(const Case& selected) const override {
    std::vector<std::string> arguments{only_tries_ ? "--test" : "--bench"};
    for (const Argument& setting : settings_) std::ranges::copy(setting.words, std::back_inserter(arguments));
    return selecting(selected, std::move(arguments));
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    if (!exit.succeeded()) {
      Verdict verdict = verdict_of(exit);
      if (std::string panic = panic_in(os::read_file(attempt.output_file)); !panic.empty())
        verdict.reason = std::move(panic);
      return verdict;
    }
    if (!only_tries(attempt))
      return judge_criterion_run(selected, name_counts_.at(selected.id.name), attempt);
    const std::string output = os::read_file(attempt.output_file);
    const bool has_run = output.find("Success\n", output.find("Testing " + selected.id.name)) != output.npos;
    return has_run ? Verdict() : verdict_for_missing_case();
  }

 private:
  // Under Valgrind it would choose its iterations by a clock that means nothing.
  bool only_tries(const Attempt& attempt) const { return only_tries_ || attempt.pace == Pace::counted; }

  os::Command selecting(const Case& selected, std::vector<std::string> arguments) const {
    arguments.push_back(exact_rust_regex(selected.id.name));
    return invocation_.with_own_arguments(arguments);
  }

  Invocation invocation_;
  bool only_tries_;  // each benchmark once, as under `cargo test`
  std::vector<Argument> settings_;
  std::vector<std::string> filter_;
  std::string own_report_;
  bool takes_fractions_ = true;
  std::unordered_map<std::string, int> name_counts_;
};

}  // namespace

extern const Framework criterion_framework{
    .name = "criterion",
    .detect = detect_criterion,
    .open = open_as<CriterionSuite>,
    .frames = {{.scope = "criterion::", .source = "/criterion-", .is_of_rust = true}}};

}  // namespace caseprof::suites
