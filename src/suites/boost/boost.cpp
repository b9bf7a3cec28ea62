// Boost.Test, whether it is in the program's headers, linked statically or shared.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <pugixml.hpp>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "suites/boost/boost_log.hpp"
#include "suites/boost/boost_tree.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

Evidence detect_boost(const Executable& executable) {
  const bool present = executable.imports("_ZN5boost9unit_test14unit_test_mainE") ||
                       executable.has_constant({"Boost.Test framework internal", " error: "});
  return present ? Evidence::certain : Evidence::none;
}

class BoostSuite final : public Suite {
 public:
  explicit BoostSuite(Invocation invocation)
      : invocation_(std::move(invocation)),
        log_level_(invocation_.variable("BOOST_TEST_LOG_LEVEL").value_or("")) {
    for (const Argument& argument :
         split_arguments(invocation_.own_arguments(),
                         {"--run_test", "-t", "--report_format", "-m", "--report_level", "-r",
                          "--report_sink", "-e", "--output_format", "-o", "--log_format", "-f", "--log_sink",
                          "-k", "--logger", "--log_level", "-l"})) {
      if (argument.is_any_of({"--log_level", "-l"})) log_level_ = argument.value;
      if (argument.is_any_of({"--list_content", "--list_labels"})) throw own_listing_error(argument.name);
      if (argument.is_any_of({"--run_test", "-t"})) {
        filters_.push_back(argument.value);
      } else if (argument.is_any_of({"--report_sink", "-e", "--output_format", "-o", "--log_format", "-f",
                                     "--log_sink", "-k", "--logger"})) {
        own_report_ = argument.name;
      } else if (!argument.is_any_of({"--report_format", "-m", "--report_level", "-r", "--color_output",
                                      "--no_color_output", "-x"})) {
        std::ranges::copy(argument.words, std::back_inserter(settings_));
      }
    }
    if (const auto filter = invocation_.variable("BOOST_TEST_RUN_FILTERS"); filter && filters_.empty())
      filters_ = {*filter};
    for (const char* name : {"BOOST_TEST_REPORT_SINK", "BOOST_TEST_OUTPUT_FORMAT", "BOOST_TEST_LOG_FORMAT",
                             "BOOST_TEST_LOG_SINK", "BOOST_TEST_LOGGER"}) {
      if (invocation_.variable(name)) own_report_ = name;
      invocation_.hide_variable(name);
    }
  }

  std::string_view framework() const override { return "boost"; }
  CountedPart counted_part() const override { return CountedPart::test; }
  bool is_filtered() const override { return !filters_.empty(); }

  std::vector<Case> list(const RunCommand& run) override {
    const process::TemporaryFolder scratch;
    const auto graph = scratch.path() / "list.dot";
    const auto output = scratch.path() / "output";
    const os::Exit exit = run(with({"--list_content=DOT", "--report_sink=" + graph.string()}), output);
    const auto tree = BoostTree::read(os::try_read_file(graph).value_or(""));
    if (!tree) throw listing_error(invocation_, "Boost.Test", exit, output_tail(output));
    std::vector<Case> cases;
    for (BoostTree::Test& test : tree->tests(filters_)) {
      if (!test.is_chosen) continue;
      Case& listed =
          cases.emplace_back(Case{.id = {invocation_.suite_name(), BoostTree::name_of(test.path)}});
      if (test.missing_dependency)
        listed.skip_reason = fmt::format("it depends on {}, which is disabled", *test.missing_dependency);
      if (test.is_disabled) listed.skip_reason = "disabled";
      if (!own_report_.empty()) listed.warnings.push_back(unwritten_report_warning(own_report_));
      if (!test.dependencies.empty() && !listed.skip_reason) {
        listed.warnings.push_back(
            fmt::format("Boost.Test runs a case's dependencies in its process, so the profile and the times "
                        "also hold {}.",
                        one_line(fmt::format("{}", fmt::join(test.dependencies, ", ")))));
      }
      tests_.emplace(listed.id.name, std::move(test));
    }
    return cases;
  }

  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    return with({filter_for(selected), "--report_format=XML", "--report_level=detailed",
                 "--report_sink=" + attempt.result_file.string(), "--no_color_output"});
  }

  // At a level above ours, the log would have to go to two places.
  bool can_share_process() const override { return log_level_ != "all" && log_level_ != "success"; }

  SharedRun share_process(std::vector<const Case*> cases, const Attempt& attempt) const override {
    std::erase_if(cases, [this](const Case* each) {
      const BoostTree::Test& test = tests_.at(each->id.name);
      return !test.dependencies.empty() || !test.kept_off.empty();
    });
    const auto is_run = [](const auto& entry) { return !entry.second.is_disabled; };
    std::vector<std::string> filters = filters_;
    if (std::ssize(cases) < std::ranges::count_if(tests_, is_run)) {
      cases = within_one_argument(std::move(cases));
      filters.clear();
      for (const Case* each : cases) filters.push_back(each->id.name);
    }
    std::vector<std::string> flags{"--logger=HRF,test_suite," + attempt.result_file.string(),
                                   "--no_color_output"};
    if (!filters.empty()) flags.push_back(fmt::format("--run_test={}", fmt::join(filters, ":")));
    std::vector<BoostTree::Test> tests;
    tests.reserve(cases.size());
    for (const Case* each : cases) tests.push_back(tests_.at(each->id.name));
    const bool is_verbose = log_level_ == "test_suite" || log_level_ == "unit_scope" ||
                            log_level_ == "message" || log_level_ == "warning";
    return {cases, with(flags), boost_log_reader(tests, is_verbose),
            wire::ReportRoute::file_and_signal_stacks};
  }

  os::Command rerun_command(const Case& selected) const override { return with({filter_for(selected)}); }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    pugi::xml_document report;
    if (exit.signal != 0 || !report.load_file(attempt.result_file.c_str()))
      return verdict_without_report(attempt, exit);
    const BoostTree::Test& test = tests_.at(selected.id.name);
    pugi::xml_node node = report.child("TestResult").child("TestSuite");
    const auto result = [&node] { return std::string_view(node.attribute("result").value()); };
    // Nothing is listed within a suite that was skipped.
    for (auto name = test.path.begin(); name != test.path.end() && result() != "skipped"; ++name)
      node = node.find_child_by_attribute("name", name->c_str());
    if (result() == "skipped") {
      return {.status = results::Status::skipped,
              .reason = test.dependencies.empty() ? "its precondition does not hold"
                                                  : "a dependency or its precondition failed"};
    }
    if (!node)
      return exit.succeeded() ? verdict_for_missing_case()
                              : boost_failure_in(os::read_file(attempt.output_file), "");
    if (result() != "passed") return boost_failure_in(os::read_file(attempt.output_file), selected.id.name);
    return verdict_of(exit);
  }

 private:
  std::string filter_for(const Case& selected) const {
    std::string flag = "--run_test=" + selected.id.name;
    for (const std::string& name : tests_.at(selected.id.name).kept_off) flag += ":!" + name;
    return flag;
  }

  os::Command with(const std::vector<std::string>& flags) const {
    std::vector<std::string> arguments = flags;
    arguments.insert(arguments.end(), settings_.begin(), settings_.end());  // which may hold a `--`
    return invocation_.with_own_arguments(arguments);
  }

  Invocation invocation_;
  std::string log_level_;
  std::vector<std::string> filters_;
  std::vector<std::string> settings_;
  std::string own_report_;
  std::map<std::string, BoostTree::Test> tests_;
};

}  // namespace

extern const Framework boost_framework{.name = "boost",
                                       .detect = detect_boost,
                                       .open = open_as<BoostSuite>,
                                       .frames = {{"boost::unit_test::", "libboost_unit_test_framework",
                                                   "boost::unit_test::framework::run", "::test_method"},
                                                  {"boost::execution_monitor::"},
                                                  {"boost::test_tools::"},
                                                  {"boost::runtime::"}}};

}  // namespace caseprof::suites
