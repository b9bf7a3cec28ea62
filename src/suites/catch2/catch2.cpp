// Catch2 2 and 3.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "suites/catch2/catch2_arguments.hpp"
#include "suites/catch2/catch2_filter.hpp"
#include "suites/catch2/catch2_progress.hpp"
#include "suites/catch2/catch2_report.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

Evidence detect_catch2(const Executable& executable) {
  const bool present =
      executable.imports("_ZN5Catch7AutoRegC") || executable.has_constant({"A Catch2 test", " executable"});
  return present ? Evidence::likely : Evidence::none;
}

std::vector<std::string> joined(std::vector<std::string> head, const std::vector<std::string>& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

// The help tells the version, and which options take a value, those that the program adds included.
Catch2Help ask_for_help(const Invocation& invocation, const RunCommand& run) {
  const process::TemporaryFolder scratch;
  const auto output = scratch.path() / "output";
  const auto own = invocation.own_arguments();
  const auto ask = [&](const char* flag) {
    return run(invocation.with_own_arguments(joined({own.begin(), own.end()}, {flag})), output);
  };
  os::Exit exit = ask("--help");
  // Google Benchmark has read the arguments first, and answered.
  if (os::read_file(output).find("[--benchmark_list_tests=") != std::string::npos) exit = ask("-?");
  auto help = read_catch2_help(os::read_file(output));
  if (!help) throw listing_error(invocation, "Catch2", exit, output_tail(output));
  if (help->major_version < 2) {
    throw os::Error(
        fmt::format("cannot list the cases of {}: it uses Catch {}, and caseprof needs Catch2. Use "
                    "--framework command to "
                    "profile the whole program as one case.",
                    invocation.program(), help->major_version));
  }
  return std::move(*help);
}

constexpr const char* no_test_spec = "caseprof matches no test";

// Catch2 3 lets these variables of Bazel override its command line. The second ones choose tests.
constexpr const char* bazel_report_variable = "XML_OUTPUT_FILE";
constexpr std::array bazel_choice_variables{"TESTBRIDGE_TEST_ONLY", "TEST_SHARD_INDEX", "TEST_TOTAL_SHARDS"};

Invocation without_catch2_tests(const Invocation& invocation, const RunCommand& run) {
  const Catch2Help help = ask_for_help(invocation, run);
  std::vector<std::string> arguments =
      joined(sort_catch2_arguments(invocation.own_arguments(), help).without_specs, {no_test_spec});
  constexpr const char* allows_none = "--allow-running-no-tests";
  if (help.takes_value.contains(allows_none) && std::ranges::count(arguments, allows_none) == 0)
    arguments.emplace_back(allows_none);
  Invocation idle = invocation.replacing_own_arguments(arguments);
  idle.hide_variable(bazel_report_variable);
  for (const char* name : bazel_choice_variables) idle.hide_variable(name);
  return idle;
}

class Catch2Suite final : public Suite {
 public:
  explicit Catch2Suite(Invocation invocation) : invocation_(std::move(invocation)) {}

  std::string_view framework() const override { return "catch2"; }
  CountedPart counted_part() const override { return CountedPart::marked_test; }
  bool is_filtered() const override {
    return arguments_.general != arguments_.without_specs || !arguments_.shard.empty() || is_chosen_by_bazel_;
  }

  std::vector<Case> list(const RunCommand& run) override {
    const Catch2Help help = ask_for_help(invocation_, run);
    is_version_2_ = help.major_version == 2;
    arguments_ = sort_catch2_arguments(invocation_.own_arguments(), help);
    if (!is_version_2_) hide_bazel_report();
    const std::vector<ListedTest> chosen = list_tests(run, joined(arguments_.general, arguments_.shard));
    if (!is_version_2_) hide_bazel_choice();
    // "Or anything": a name may also match tests that are hidden or filtered out.
    std::vector<ListedTest> all = list_tests(run, joined(arguments_.general, {",*"}));

    const std::vector<std::size_t> indices = find_tests(chosen, all);
    const std::vector<Case> numbered = number_tests(invocation_.suite_name(), all);
    const Catch2Selector selector(all);
    std::vector<Case> cases;
    for (const std::size_t index : indices) {
      Case& listed = cases.emplace_back(numbered[index]);
      Plan& plan = plans_[listed.id] = plan_for(index, selector.select(index, /*by_tags=*/is_version_2_));
      plan.test = all[index];
      if (plan.tests > 1) {
        listed.warnings.push_back(
            fmt::format("Catch2 2 cannot run this test alone: {} tests in its file have its tags and, but "
                        "for letter case, its "
                        "name. The verdict, profile and output of each hold them all. Rename or tag them.",
                        plan.tests));
      }
      if (!arguments_.own_report.empty())
        listed.warnings.push_back(unwritten_report_warning(arguments_.own_report));
    }
    return cases;
  }

  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    return reporting_to(attempt.result_file, plans_.at(selected.id).arguments);
  }

  bool can_share_process() const override { return true; }

  SharedRun share_process(std::vector<const Case*> cases, const Attempt& attempt) const override {
    std::erase_if(cases, [this](const Case* each) {
      return plans_.at(each->id).has_rivals || each->id.name.find('\n') != std::string::npos;
    });
    std::vector<std::string> choosing = joined(arguments_.general, arguments_.shard);
    if (cases.size() < plans_.size() || is_chosen_by_bazel_) {
      cases = within_one_argument(std::move(cases));
      std::string specs;
      for (const Case* each : cases) (specs += specs.empty() ? "" : ",") += plans_.at(each->id).spec;
      choosing = joined(arguments_.has_alternatives ? arguments_.without_specs : arguments_.general, {specs});
    }
    std::vector<ListedTest> tests;
    tests.reserve(cases.size());
    for (const Case* each : cases) tests.push_back(plans_.at(each->id).test);
    return {cases, reporting_to(attempt.result_file, joined(choosing, {"--order", "decl"})),
            catch2_progress_reader(std::move(tests), /*adds_report_to_output=*/is_version_2_),
            wire::ReportRoute::file_and_signal_stacks};
  }

  os::Command rerun_command(const Case& selected) const override {
    return invocation_.with_own_arguments(plans_.at(selected.id).arguments);
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    const auto written = os::try_read_file(attempt.result_file);
    if (is_version_2_) append_to_output(attempt.output_file, written.value_or(""));
    if (exit.signal != 0) return verdict_of(exit);
    const Plan& plan = plans_.at(selected.id);
    const auto judge_report = [&](const std::string& report) {
      return judge_catch2_report(report, selected.id.name, plan.tests, attempt, exit);
    };
    if (const auto report = find_catch2_report(written.value_or(""))) return judge_report(*report);

    // Its `main` may have chosen the reporters.
    const std::string output = os::read_file(attempt.output_file);
    if (const auto report = find_catch2_report(output)) return judge_report(*report);
    Verdict unreported = verdict_without_report(attempt, exit);
    if (output.find("default output for multiple reporters") != std::string::npos ||
        output.find("Only one reporter may have unspecified output") != std::string::npos) {
      prints_report_ = false;
      unreported.wants_another_attempt = true;
      return unreported;
    }
    // Version 2 has one file. If that is not ours, it is the program's, which another run would empty.
    if ((written || !is_version_2_) && has_console_report(attempt.ask)) return unreported;
    const std::vector<ListedTest> tests =
        list_tests(attempt.ask, joined(arguments_.without_specs, {plan.spec}));
    if (std::ranges::count(tests, selected.id.name, &ListedTest::name) == 0)
      return verdict_for_missing_case();
    if (tests.size() > plan.matches) {
      return verdict_for_other_case(tests.front().name != selected.id.name ? tests.front().name
                                                                           : tests.back().name);
    }
    return judge_catch2_exit(output, is_version_2_ ? 2 : 3, attempt, exit);
  }

 private:
  struct Plan {
    std::vector<std::string> arguments;
    std::string spec;
    std::size_t matches = 1;  // of the spec
    std::size_t tests = 1;    // that the arguments run
    bool has_rivals = false;
    ListedTest test;
  };

  void hide_bazel_report() {
    if (!invocation_.variable(bazel_report_variable)) return;
    arguments_.own_report += (arguments_.own_report.empty() ? "" : " ") + std::string(bazel_report_variable);
    invocation_.hide_variable(bazel_report_variable);
  }

  void hide_bazel_choice() {
    for (const char* name : bazel_choice_variables) {
      is_chosen_by_bazel_ = is_chosen_by_bazel_ || invocation_.variable(name).has_value();
      invocation_.hide_variable(name);
    }
    // Its spec takes the place of the user's, which may thus exclude a chosen test.
    arguments_.has_alternatives = arguments_.has_alternatives || is_chosen_by_bazel_;
  }

  os::Command reporting_to(const std::string& file, const std::vector<std::string>& choosing) const {
    std::vector<std::string> arguments = joined(choosing, {"--durations", "yes"});
    if (prints_report_) arguments = joined(arguments, {"--reporter", "console"});
    return invocation_.with_own_arguments(
        is_version_2_ ? joined(arguments, {"--use-colour", "no", "--out", file})
                      : joined(arguments, {"--reporter", "console::colour-mode=none::out=" + file}));
  }

  // Whether a run that ends in order leaves a console report where caseprof sees it, as one of no test shows.
  bool has_console_report(const RunCommand& run) const {
    const std::scoped_lock lock(mutex_);
    if (!has_console_report_) {
      const process::TemporaryFolder scratch;
      const auto report = scratch.path() / "report";
      const auto output = scratch.path() / "output";
      run(reporting_to(report, joined(arguments_.without_specs, {no_test_spec})), output);
      has_console_report_ =
          find_catch2_report(os::try_read_file(report).value_or("") + os::read_file(output)).has_value();
    }
    return *has_console_report_;
  }

  // In version 2, the file's name as a tag is one more way to tell tests apart.
  std::vector<std::string> in_listed_order(const std::vector<std::string>& arguments) const {
    std::vector<std::string> ordered = joined(arguments, {"--order", "decl"});
    if (is_version_2_ && !arguments_.tags_files) ordered.emplace_back("--filenames-as-tags");
    return ordered;
  }

  Plan plan_for(std::size_t index, const Catch2Selection& selection) const {
    // Catch2 joins specs by "and", so the user's can mostly stay. That matters if `main` reads a word as its
    // own.
    const bool keeps_specs = !arguments_.has_alternatives && !selection.has_rivals;
    Plan plan{joined(keeps_specs ? arguments_.general : arguments_.without_specs, {selection.spec}),
              selection.spec, selection.matches.size()};
    if (!selection.has_rivals) return plan;

    plan.has_rivals = true;
    plan.arguments = in_listed_order(plan.arguments);
    if (is_version_2_) {
      plan.tests = selection.matches.size();
    } else {
      const auto place = std::ranges::find(selection.matches, index) - selection.matches.begin();
      plan.arguments = joined(plan.arguments, {"--shard-count", std::to_string(selection.matches.size()),
                                               "--shard-index", std::to_string(place)});
    }
    return plan;
  }

  std::vector<ListedTest> list_tests(const RunCommand& run, const std::vector<std::string>& choosing) const {
    const process::TemporaryFolder scratch;
    const auto report = scratch.path() / "list.xml";
    const auto output = scratch.path() / "output";
    const std::vector<std::string> listing = joined(in_listed_order(choosing), {"--list-tests"});
    const os::Exit exit =
        run(invocation_.with_own_arguments(
                is_version_2_
                    ? joined(listing, {"--list-test-names-only", "--verbosity", "high", "--use-colour", "no"})
                    : joined(listing, {"--reporter", "xml::out=" + report.string()})),
            output);
    const std::string printed = os::read_file(output);
    auto tests = is_version_2_ ? read_catch2_2_listing(printed)
                               : read_catch2_3_listing(os::try_read_file(report).value_or(printed));
    const auto list_quietly = [&] {
      run(invocation_.with_own_arguments(joined(listing, {"--verbosity", "quiet"})), report);
      return os::read_file(report);
    };
    const auto has_escape = [](const ListedTest& test) { return test.name.find("\\x") != std::string::npos; };
    if (!is_version_2_ && tests && std::ranges::any_of(*tests, has_escape))
      restore_catch2_bytes(*tests, list_quietly());
    // Its `main` has replaced the reporters.
    if (!is_version_2_ && !tests && printed.find(" test cases:\n") != std::string::npos)
      tests = read_catch2_3_names(printed, list_quietly());
    if (!tests) throw listing_error(invocation_, "Catch2", exit, output_tail(output));
    return std::move(*tests);
  }

  Invocation invocation_;
  bool is_version_2_ = false;
  Catch2Arguments arguments_;
  std::map<results::CaseId, Plan> plans_;
  bool is_chosen_by_bazel_ = false;
  mutable std::atomic<bool> prints_report_ = true;  // unless a reporter of the program's own does
  mutable std::mutex mutex_;
  mutable std::optional<bool> has_console_report_;
};

}  // namespace

extern const Framework catch2_framework{.name = "catch2",
                                        .detect = detect_catch2,
                                        .open = open_as<Catch2Suite>,
                                        .without_tests = without_catch2_tests,
                                        .frames = {{"Catch::", "libCatch2", "Catch::Session::run"}}};

}  // namespace caseprof::suites
