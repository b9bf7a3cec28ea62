// pytest: one session, which a plugin of ours cuts into its tests.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "python/pytest_session.hpp"
#include "suites/framework.hpp"
#include "suites/pytest/pytest_command.hpp"

namespace caseprof::suites {
namespace {

constexpr const char* pytest_plugin = "caseprof_session";

class PytestSuite final : public Suite {
 public:
  explicit PytestSuite(Invocation invocation) : invocation_(std::move(invocation)) {
    std::filesystem::create_directory(plugin_folder());
    for (const auto& [name, text] : python::pytest_session) os::write_file(plugin_folder() / name, text);
  }

  std::string_view framework() const override { return "pytest"; }
  bool is_session() const override { return true; }
  std::vector<Case> list(const RunCommand& run) override { return list_session(run).cases; }

  SessionListing list_session(const RunCommand& run) const override {
    const auto output = scratch_.path() / "listing.log";
    const auto listing = plugin_folder() / "collected.json";
    const os::Exit exit = run(with_plugin({"--collect-only", "--quiet"}), output);
    if (verdict_for(exit, false).status != results::Status::passed || !std::filesystem::exists(listing)) {
      throw NoListing(fmt::format("cannot list the tests: pytest ended with {}. Its output ended:\n{}",
                                  os::describe(exit), output_tail(output)));
    }
    return read_listing(listing);
  }

  SessionListing read_listing(const std::filesystem::path& file) const override {
    const auto found = nlohmann::json::parse(os::read_file(file));
    std::vector<std::string> names = found.at("names");
    SessionListing listing{number_cases("pytest", names), found.at("root"), found.at("is_filtered"),
                           found.at("stops_at_failure"), found.at("sources")};
    const std::vector<std::string> options = found.at("options");
    for (std::size_t index = 0; index < names.size(); ++index) {
      listing.cases[index].arguments = options;
      listing.cases[index].arguments.push_back(found.at("selectors").at(index));
    }
    return listing;
  }

  os::Command command_for(const Case&, const Attempt&) const override { return with_plugin({}); }

  os::Command rerun_command(const Case& selected) const override {
    return selected.arguments.empty() ? invocation_.with_flags({})
                                      : invocation_.with_own_arguments(selected.arguments);
  }

  Verdict judge(const Case&, const Attempt& attempt, os::Exit exit) const override {
    return verdict_for(exit, attempt.some_case_failed);
  }

 private:
  static Verdict verdict_for(os::Exit exit, bool some_case_failed) {
    enum Code : std::uint8_t { tests_failed = 1, stopped, internal_error, usage_error, no_tests };
    if (exit.signal != 0) return verdict_of(exit);
    // pytest-xdist counts -x as a stop.
    if (exit.code == no_tests || (some_case_failed && (exit.code == tests_failed || exit.code == stopped)))
      return {};
    if (exit.code == stopped) return failure("pytest could not collect the tests, or was stopped");
    if (exit.code == internal_error) return failure("pytest had an internal error");
    return exit.code == usage_error ? failure("pytest refused its arguments or its configuration")
                                    : verdict_of(exit);
  }

  std::filesystem::path plugin_folder() const { return scratch_.path() / pytest_plugin; }

  os::Command with_plugin(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"-p", pytest_plugin});
    std::ranges::copy(invocation_.own_arguments(), std::back_inserter(arguments));
    Invocation invocation = invocation_;
    const std::string path = invocation.variable("PYTHONPATH").value_or("");
    invocation.hide_variable("PYTHONPATH");
    os::Command command = invocation.with_own_arguments(arguments);
    command.environment["PYTHONPATH"] = scratch_.path().string() + (path.empty() ? "" : ":" + path);
    return command;
  }

  Invocation invocation_;
  process::TemporaryFolder scratch_;
};

}  // namespace

extern const Framework pytest_framework{
    .name = "pytest",
    .open = open_as<PytestSuite>,
    .find_in_command = pytest::find_in_command,
    .frames = {{.source = "/pluggy/", .source_runs_cases = true},
               {.source = "/pytest_benchmark/", .source_runs_cases = true},
               {.source = "/_pytest/"},
               {.source = "-packages/pytest/"},
               {.source = "/bin/pytest"},
               {.source = "/bin/py.test"},
               {.source = "-packages/xdist/"},
               {.source = "-packages/execnet/"}}};

}  // namespace caseprof::suites
