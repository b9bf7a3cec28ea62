// Catch2 2 and 3.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "os/files.hpp"
#include "suites/catch2_arguments.hpp"
#include "suites/catch2_filter.hpp"
#include "suites/catch2_report.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

Evidence detect_catch2(const Executable& executable) {
  const bool present =
      executable.imports("_ZN5Catch7AutoRegC") || executable.has_constant({"A Catch2 test", " executable"});
  return present ? Evidence::likely : Evidence::none;
}

class Catch2Suite final : public Suite {
 public:
  explicit Catch2Suite(Invocation invocation) : invocation_(std::move(invocation)) {}

  std::string_view framework() const override { return catch2_framework.name; }
  bool is_filtered() const override {
    return arguments_.general != arguments_.without_specs || !arguments_.shard.empty();
  }

  std::vector<Case> list(const RunCommand& run) override {
    const Catch2Help help = ask_for_help(run);
    is_version_2_ = help.major_version == 2;
    arguments_ = sort_catch2_arguments(invocation_.own_arguments(), help);
    const std::vector<ListedTest> chosen = list_tests(run, joined(arguments_.general, arguments_.shard));
    // "Or anything": a name may also match tests that are hidden or filtered out.
    std::vector<ListedTest> all = list_tests(run, joined(arguments_.general, {",*"}));

    const std::vector<std::size_t> indices = find_tests(chosen, all);
    const std::vector<Case> numbered = number_tests(invocation_.suite_name(), all);
    const Catch2Selector selector(all);
    std::vector<Case> cases;
    for (const std::size_t index : indices) {
      Case& listed = cases.emplace_back(numbered[index]);
      const Plan& plan = plans_[listed.id] =
          plan_for(index, selector.select(index, /*by_tags=*/is_version_2_));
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
    const std::string file = attempt.result_file;
    const auto timed =
        joined(plans_.at(selected.id).arguments, {"--durations", "yes", "--reporter", "console"});
    return invocation_.with_own_arguments(
        is_version_2_ ? joined(timed, {"--use-colour", "no", "--out", file})
                      : joined(timed, {"--reporter", "console::colour-mode=none::out=" + file}));
  }

  os::Command rerun_command(const Case& selected) const override {
    return invocation_.with_own_arguments(plans_.at(selected.id).arguments);
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    const std::string report = os::try_read_file(attempt.result_file).value_or("");
    if (is_version_2_) append_to_output(attempt.output_file, report);
    return judge_catch2_report(report, selected.id.name, plans_.at(selected.id).tests, attempt, exit);
  }

 private:
  struct Plan {
    std::vector<std::string> arguments;
    std::size_t tests = 1;  // that those run
  };

  static std::vector<std::string> joined(std::vector<std::string> head,
                                         const std::vector<std::string>& tail) {
    head.insert(head.end(), tail.begin(), tail.end());
    return head;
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
    Plan plan{joined(keeps_specs ? arguments_.general : arguments_.without_specs, {selection.spec})};
    if (!selection.has_rivals) return plan;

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

  // The help tells the version, and which options take a value, those that the program adds included.
  Catch2Help ask_for_help(const RunCommand& run) const {
    const os::TemporaryFolder scratch;
    const auto output = scratch.path() / "output";
    const auto own = invocation_.own_arguments();
    const os::Exit exit =
        run(invocation_.with_own_arguments(joined({own.begin(), own.end()}, {"--help"})), output);
    auto help = read_catch2_help(os::read_file(output));
    if (!help) throw listing_error(invocation_, "Catch2", exit, output_tail(output));
    if (help->major_version < 2) {
      throw os::Error(
          fmt::format("cannot list the cases of {}: it uses Catch {}, and caseprof needs Catch2. Use "
                      "--framework command to "
                      "profile the whole program as one case.",
                      invocation_.program(), help->major_version));
    }
    return std::move(*help);
  }

  std::vector<ListedTest> list_tests(const RunCommand& run, const std::vector<std::string>& choosing) const {
    const os::TemporaryFolder scratch;
    const auto report = scratch.path() / "list.xml";
    const auto output = scratch.path() / "output";
    const std::vector<std::string> listing = joined(in_listed_order(choosing), {"--list-tests"});
    const os::Exit exit =
        run(invocation_.with_own_arguments(
                is_version_2_
                    ? joined(listing, {"--list-test-names-only", "--verbosity", "high", "--use-colour", "no"})
                    : joined(listing, {"--reporter", "xml::out=" + report.string()})),
            output);
    auto tests = is_version_2_ ? read_catch2_2_listing(os::read_file(output)) : read_catch2_3_listing(report);
    if (!tests) throw listing_error(invocation_, "Catch2", exit, output_tail(output));
    return std::move(*tests);
  }

  Invocation invocation_;
  bool is_version_2_ = false;
  Catch2Arguments arguments_;
  std::map<results::CaseId, Plan> plans_;
};

}  // namespace

const Framework catch2_framework{
    .name = "catch2", .detect = detect_catch2, .open = [](Invocation invocation) -> std::unique_ptr<Suite> {
      return std::make_unique<Catch2Suite>(std::move(invocation));
    }};

}  // namespace caseprof::suites
