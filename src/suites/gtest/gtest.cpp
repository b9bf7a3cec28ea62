// GoogleTest. Our settings travel as flags, because variables would reach the programs that a test starts.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <limits>
#include <sstream>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "suites/framework.hpp"
#include "suites/gtest/gtest_filter.hpp"
#include "suites/gtest/gtest_report.hpp"
#include "suites/gtest/gtest_stream.hpp"
#include "suites/gtest/gtest_verdict.hpp"

namespace caseprof::suites {
namespace {

constexpr const char* shard_count_variable = "GTEST_TOTAL_SHARDS";
constexpr const char* shard_index_variable = "GTEST_SHARD_INDEX";
constexpr std::string_view shard_count_flag = "--gtest_total_shards";
constexpr std::string_view shard_index_flag = "--gtest_shard_index";
constexpr const char* no_test_flag = "--gtest_filter=-*";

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
  bool has_shard_flags = false;  // which versions before 1.18 refuse
  std::string report;
  bool streams = false;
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

void read_sharding(const Invocation& invocation, const std::vector<std::string>& flags,
                   GtestSettings& settings) {
  const auto count_flag = last_flag(flags, shard_count_flag);
  const auto index_flag = last_flag(flags, shard_index_flag);
  settings.has_shard_flags = count_flag || index_flag;
  const std::string count = count_flag.value_or(invocation.variable(shard_count_variable).value_or("-1"));
  const std::string index = index_flag.value_or(invocation.variable(shard_index_variable).value_or("-1"));
  if (count == "-1" && index == "-1") return;
  settings.shard_count = integer_in(count).value_or(-1);
  settings.shard_index = integer_in(index).value_or(-1);
  if (settings.shard_index < 0 || settings.shard_index >= settings.shard_count) {
    throw os::Error(
        fmt::format("{} and {} name no shard. Set both, the index from 0 to below the total, or neither.",
                    index_flag ? shard_index_flag : shard_index_variable,
                    count_flag ? shard_count_flag : shard_count_variable));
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
  settings.streams = setting("--gtest_stream_result_to", "GTEST_STREAM_RESULT_TO").has_value();
  read_sharding(invocation, flags, settings);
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

  std::string_view framework() const override { return "gtest"; }
  CountedPart counted_part() const override { return CountedPart::marked_test; }
  bool repeats_in_process() const override { return true; }
  bool is_filtered() const override { return settings_.filtered || settings_.shard_count > 1; }

  std::vector<Case> list(const RunCommand& run) override {
    const Listing listing = list_names(run, selecting({}));
    const std::vector<std::string>& names = listing.names;
    name_counts_ = count_names(names);
    // A wildcard also matches tests that the user's filter left out.
    runnable_ = std::ranges::any_of(names, has_filter_syntax)
                    ? list_names(run, selecting({.filter = "*"})).names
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
      if (!settings_.report.empty()) listed.warnings.push_back(unwritten_report_warning("--gtest_output"));
      if (!listing.has_report) {
        listed.warnings.emplace_back(
            "The program's main chooses GoogleTest's report file itself. Each case runs in its own process "
            "and writes it anew, so it holds only the last.");
      }
      if (in_shard) cases.push_back(std::move(listed));
    }
    started_count_ = started;
    return cases;
  }

  bool can_share_process() const override { return settings_.repeat == 1 && !settings_.streams; }

  SharedRun share_process(std::vector<const Case*> cases, const Attempt&) const override {
    std::erase_if(cases, [this](const Case* each) { return name_counts_.at(each->id.name) > 1; });
    GtestSelection selection;
    if (std::ssize(cases) < started_count_) {
      std::erase_if(cases, [](const Case* each) { return has_filter_syntax(each->id.name); });
      cases = within_one_argument(std::move(cases));
      for (const Case* each : cases)
        (selection.filter += selection.filter.empty() ? "" : ":") += each->id.name;
    }
    os::Command command = selecting(selection);
    command.arguments.emplace_back("--gtest_output=");
    return {cases, std::move(command), gtest_stream_reader(cases), wire::ReportRoute::socket};
  }

  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    os::Command command = rerun_command(selected);
    std::filesystem::remove(attempt.result_file.string() + guard_suffix);
    std::filesystem::remove(attempt.result_file.string() + guarded_suffix);
    if (attempt.repetitions == 1) {
      command.arguments.push_back("--gtest_output=json:" + attempt.result_file.string());
      if (is_mute_) guard_against_early_exit(command, attempt);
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
    return selecting(plain ? GtestSelection{.filter = name}
                           : select_gtest(name, selected.id.occurrence, runnable_));
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    if (exit.signal != 0) return verdict_of(exit);
    const std::string& name = selected.id.name;
    if (attempt.repetitions != 1) return judge_gtest_repetitions(name, attempt, exit, repetitions(attempt));
    if (auto verdict = judge_gtest(name, attempt, exit, repetitions(attempt))) return std::move(*verdict);
    return judge_mute_run(selected, attempt, exit);
  }

 private:
  // Beside the report: the file that GoogleTest removes once all tests are over, and one that tells that it
  // was asked to.
  static constexpr const char* guard_suffix = ".running";
  static constexpr const char* guarded_suffix = ".guarded";

  // Without a filter, the user's stays.
  os::Command selecting(const GtestSelection& selection) const {
    std::vector<std::string> flags;
    if (!selection.filter.empty()) flags.push_back("--gtest_filter=" + selection.filter);
    const bool is_shard = selection.shard_count > 1;
    if (settings_.has_shard_flags) {
      flags.push_back(fmt::format("{}={}", shard_count_flag, is_shard ? selection.shard_count : -1));
      flags.push_back(fmt::format("{}={}", shard_index_flag, is_shard ? selection.shard_index : -1));
    }
    os::Command command = invocation_.with_flags(flags);
    if (is_shard && !settings_.has_shard_flags) {
      command.environment[shard_count_variable] = std::to_string(selection.shard_count);
      command.environment[shard_index_variable] = std::to_string(selection.shard_index);
    }
    return command;
  }

  static void guard_against_early_exit(os::Command& command, const Attempt& attempt) {
    os::write_file(attempt.result_file.string() + guard_suffix, "");
    os::write_file(attempt.result_file.string() + guarded_suffix, "");
    command.environment["TEST_PREMATURE_EXIT_FILE"] = attempt.result_file.string() + guard_suffix;
  }

  // For a process that neither reported nor printed: its `main` may have removed both listeners.
  Verdict judge_mute_run(const Case& selected, const Attempt& attempt, os::Exit exit) const {
    Verdict unreported = verdict_without_report(attempt, exit);
    if (!exit.succeeded()) return unreported;
    if (!std::filesystem::exists(attempt.result_file.string() + guarded_suffix)) {
      is_mute_ = true;
      unreported.wants_another_attempt = true;
      return unreported;
    }
    if (std::filesystem::exists(attempt.result_file.string() + guard_suffix)) return unreported;
    // A `main` that sets the filter does so for a listing too.
    const std::string& name = selected.id.name;
    const std::vector<std::string> names = list_names(attempt.ask, rerun_command(selected)).names;
    if (std::ranges::count(names, name) == 0) return verdict_for_missing_case();
    for (const std::string& other : names) {
      if (other != name && !is_disabled(other) && !has_filter_syntax(name))
        return verdict_for_other_case(other);
    }
    return verdict_by_exit_status(exit, "a skipped test");
  }

  struct Listing {
    std::vector<std::string> names;
    bool has_report = false;
  };

  Listing list_names(const RunCommand& run, os::Command command) const {
    const process::TemporaryFolder scratch;
    const auto report = scratch.path() / "list.json";
    const auto output = scratch.path() / "output";
    command.arguments.insert(command.arguments.end(),
                             {"--gtest_list_tests", "--gtest_output=json:" + report.string()});
    const os::Exit exit = run(command, output);
    const auto error = [&] { return listing_error(invocation_, "GoogleTest", exit, output_tail(output)); };

    // A whole list stands even if the program then fails: each case will show that failure.
    if (const auto entries = read_gtest_report(os::try_read_file(report).value_or(""))) {
      Listing listing{.has_report = true};
      for (const GtestEntry& entry : *entries) {
        if (entry.state != GtestEntry::State::listed) throw error();
        listing.names.push_back(entry.name);
      }
      return listing;
    }

    // Its `main` may have set the output flag. A listing of no test shows which text is the program's own.
    const std::string printed = os::read_file(output);
    const bool was_run = printed.find("[==========]") != std::string::npos;
    if (exit.signal != 0 || was_run || read_printed_gtest_list(printed).empty()) throw error();
    command.arguments.emplace_back(no_test_flag);
    run(command, scratch.path() / "noise");
    const std::string noise = os::read_file(scratch.path() / "noise");
    const auto inserted = inserted_lines(noise, printed);
    std::vector<std::string> names = read_printed_gtest_list(inserted.value_or(printed));
    if (!inserted) {
      for (const std::string& fake : read_printed_gtest_list(noise)) std::erase(names, fake);
    }
    if (names.empty()) throw error();
    return {std::move(names)};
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
  int started_count_ = 0;  // by the user's own command, in all shards
  mutable std::atomic<bool> is_mute_ = false;
};

Invocation without_gtest_tests(const Invocation& invocation, const RunCommand&) {
  const auto own = invocation.own_arguments();
  std::vector<std::string> arguments(own.begin(), own.end());
  arguments.insert(arguments.end(), {no_test_flag, "--gtest_output=", "--gtest_print_time=0"});
  return invocation.replacing_own_arguments(arguments);
}

}  // namespace

extern const Framework gtest_framework{
    .name = "gtest",
    .detect = detect_gtest,
    .open = open_as<GtestSuite>,
    .without_tests = without_gtest_tests,
    .frames = {{"testing::", "libgtest", "testing::UnitTest::Run", "_Test::TestBody"},
               {"_GLOBAL__sub_I_gtest", "libgmock", "RUN_ALL_TESTS"},
               {"_GLOBAL__sub_I_gmock"}}};

}  // namespace caseprof::suites
