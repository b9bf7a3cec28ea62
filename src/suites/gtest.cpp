// GoogleTest. Our settings travel as flags, because variables would reach the programs that a test starts.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <sstream>

#include "os/files.hpp"
#include "suites/framework.hpp"
#include "suites/gtest_filter.hpp"
#include "suites/gtest_report.hpp"
#include "suites/gtest_verdict.hpp"

namespace caseprof::suites {
namespace {

constexpr const char* shard_count_variable = "GTEST_TOTAL_SHARDS";
constexpr const char* shard_index_variable = "GTEST_SHARD_INDEX";

Evidence detect_gtest(const Executable& executable) {
  constexpr std::string_view run_all_tests = "_ZN7testing8UnitTest3RunEv";
  if (executable.imports(run_all_tests) || takes_main_from(executable, {"libgtest_main", "libgmock_main"})) {
    return Evidence::certain;
  }
  // Using one matcher links the whole library, so being linked says little.
  if (const auto called = executable.calls_own(run_all_tests)) {
    if (*called) return Evidence::certain;
    return executable.libraries_searched_for_main().empty() ? Evidence::none : Evidence::linked;
  }
  if (executable.imports("_ZN7testing8internal23MakeAndRegisterTestInfo")) return Evidence::likely;

  if (!executable.has_constant({"This program contains tests", " written using "})) return Evidence::none;
  if (executable.has_constant({"Running main()", " from "})) return Evidence::certain;
  return executable.has_constant({"N7testing8internal15", "TestFactoryImplI"}) ? Evidence::likely
                                                                               : Evidence::linked;
}

std::optional<int> integer_in(std::string_view text) {
  int value = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), value);
  return parsed.ec == std::errc() && parsed.ptr == text.end() ? std::optional(value) : std::nullopt;
}

// What the user asked of GoogleTest through flags, flag files and variables.
struct GtestSettings {
  bool filtered = false;
  bool runs_disabled = false;
  int repeat = 1;  // negative for ever
  int shard_index = 0;
  int shard_count = 1;
  std::string report;
};

std::vector<std::string> with_flag_files(const std::vector<std::string>& arguments) {
  std::vector<std::string> expanded;
  for (const std::string& argument : arguments) {
    expanded.push_back(argument);
    const auto file = last_flag({argument}, "--gtest_flagfile");
    if (!file) continue;
    std::istringstream lines(os::read_file(*file));
    for (std::string line; std::getline(lines, line);) expanded.push_back(line);
  }
  return expanded;
}

void read_sharding(const Invocation& invocation, GtestSettings& settings) {
  const std::string count = invocation.variable(shard_count_variable).value_or("-1");
  const std::string index = invocation.variable(shard_index_variable).value_or("-1");
  if (count == "-1" && index == "-1") return;
  settings.shard_count = integer_in(count).value_or(-1);
  settings.shard_index = integer_in(index).value_or(-1);
  if (settings.shard_index < 0 || settings.shard_index >= settings.shard_count) {
    throw os::Error(
        fmt::format("{} and {} name no shard. Set both, the index from 0 to below the total, or neither.",
                    shard_index_variable, shard_count_variable));
  }
}

GtestSettings read_gtest_settings(const Invocation& invocation) {
  const std::vector<std::string> flags = with_flag_files(invocation.arguments());
  const auto setting = [&](std::string_view flag, const std::string& variable) {
    const auto value = last_flag(flags, flag);
    return value ? value : invocation.variable(variable);
  };
  const auto is_on = [](const std::string& flag) { return flag.find_first_of("0fF") != 0; };

  if (is_on(last_flag(flags, "--gtest_list_tests").value_or("0")))
    throw own_listing_error("--gtest_list_tests");

  GtestSettings settings;
  const std::string default_filter = invocation.variable("TESTBRIDGE_TEST_ONLY").value_or("*");
  settings.filtered = setting("--gtest_filter", "GTEST_FILTER").value_or(default_filter) != "*";
  const auto disabled = last_flag(flags, "--gtest_also_run_disabled_tests");
  settings.runs_disabled =
      disabled ? is_on(*disabled) : invocation.variable("GTEST_ALSO_RUN_DISABLED_TESTS").value_or("0") != "0";
  settings.repeat = integer_in(setting("--gtest_repeat", "GTEST_REPEAT").value_or("1")).value_or(1);
  settings.report =
      setting("--gtest_output", "GTEST_OUTPUT").value_or(invocation.variable("XML_OUTPUT_FILE").value_or(""));
  read_sharding(invocation, settings);
  return settings;
}

class GtestSuite final : public Suite {
 public:
  explicit GtestSuite(Invocation invocation)
      : invocation_(std::move(invocation)), settings_(read_gtest_settings(invocation_)) {
    // A lone test would run only on shard 0, so `list` picks the shard's tests instead.
    invocation_.hide_variable(shard_count_variable);
    invocation_.hide_variable(shard_index_variable);
  }

  std::string_view framework() const override { return gtest_framework.name; }
  bool repeats_in_process() const override { return true; }
  bool is_filtered() const override { return settings_.filtered || settings_.shard_count > 1; }

  std::vector<Case> list(const RunCommand& run) override {
    const std::vector<std::string> names = list_names(run, invocation_.with_flags({}));
    name_counts_ = count_names(names);
    // A wildcard also matches tests that the user's filter left out.
    runnable_ = std::ranges::any_of(names, has_filter_syntax)
                    ? list_names(run, invocation_.with_flags({"--gtest_filter=*"}))
                    : names;
    std::erase_if(runnable_, [&](const std::string& name) { return is_disabled(name); });

    std::vector<Case> cases;
    int started = 0;
    for (Case& listed : number_cases(invocation_.suite_name(), names)) {
      const bool in_shard = started % settings_.shard_count == settings_.shard_index;
      if (is_disabled(listed.id.name)) {
        listed.skip_reason = "disabled";
      } else {
        ++started;
        if (settings_.repeat == 0) listed.skip_reason = "--gtest_repeat is 0";
      }
      if (const int count = name_counts_.at(listed.id.name); count > 1) {
        listed.warnings.push_back(
            fmt::format("duplicate name: {} tests are called {}. Each runs alone and has its own profile.",
                        count, listed.id.name));
      }
      if (!settings_.report.empty()) listed.warnings.push_back(unwritten_report_warning(settings_.report));
      if (in_shard) cases.push_back(std::move(listed));
    }
    return cases;
  }

  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    os::Command command = rerun_command(selected);
    if (attempt.repetitions == 1) {
      command.arguments.push_back("--gtest_output=json:" + attempt.result_file.string());
    } else {
      // GoogleTest rewrites its report after every repetition, which would drown a short test's profile.
      command.arguments.emplace_back("--gtest_output=");
      command.arguments.push_back(fmt::format("--gtest_repeat={}", repetitions(attempt)));
    }
    return command;
  }

  os::Command rerun_command(const Case& selected) const override {
    const std::string& name = selected.id.name;
    const bool plain = is_disabled(name) || (!has_filter_syntax(name) && name_counts_.at(name) == 1);
    const GtestSelection selection =
        plain ? GtestSelection{.filter = name} : select_gtest(name, selected.id.occurrence, runnable_);
    os::Command command = invocation_.with_flags({"--gtest_filter=" + selection.filter});
    if (selection.shard_count > 1) {
      command.environment[shard_count_variable] = std::to_string(selection.shard_count);
      command.environment[shard_index_variable] = std::to_string(selection.shard_index);
    }
    return command;
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    if (exit.signal != 0) return verdict_of(exit);
    return attempt.repetitions == 1
               ? judge_gtest_report(selected.id.name, attempt, exit, repetitions(attempt))
               : judge_gtest_output(selected.id.name, attempt, exit, repetitions(attempt));
  }

 private:
  std::vector<std::string> list_names(const RunCommand& run, os::Command command) const {
    const os::TemporaryFolder scratch;
    const auto report = scratch.path() / "list.json";
    const auto output = scratch.path() / "output";
    command.arguments.insert(command.arguments.end(),
                             {"--gtest_list_tests", "--gtest_output=json:" + report.string()});
    const os::Exit exit = run(command, output);

    // A whole list stands even if the program then fails: each case will show that failure.
    const auto entries = read_gtest_report(report);
    const auto was_run = [](const GtestEntry& entry) { return entry.state != GtestEntry::State::listed; };
    if (!entries || std::ranges::any_of(*entries, was_run)) {
      throw listing_error(invocation_, "GoogleTest", exit, output_tail(output));
    }
    std::vector<std::string> names;
    for (const GtestEntry& entry : *entries) names.push_back(entry.name);
    return names;
  }

  bool is_disabled(const std::string& name) const {
    return !settings_.runs_disabled &&
           (name.starts_with("DISABLED_") || name.find(".DISABLED_") != std::string::npos ||
            name.find("/DISABLED_") != std::string::npos);
  }

  std::int64_t repetitions(const Attempt& attempt) const {
    constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
    return settings_.repeat < 0 ? -1 : std::min(std::min(attempt.repetitions, most) * settings_.repeat, most);
  }

  Invocation invocation_;
  GtestSettings settings_;
  std::unordered_map<std::string, int> name_counts_;
  std::vector<std::string> runnable_;
};

}  // namespace

const Framework gtest_framework{
    .name = "gtest", .detect = detect_gtest, .open = [](Invocation invocation) -> std::unique_ptr<Suite> {
      return std::make_unique<GtestSuite>(std::move(invocation));
    }};

}  // namespace caseprof::suites
