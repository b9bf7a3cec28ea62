// The tests of a Meson build folder. Meson only builds and lists them; each is started directly.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "python/meson_lister.hpp"
#include "suites/framework.hpp"
#include "suites/meson/tap.hpp"

namespace caseprof::suites {
namespace {

bool is_meson_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  return !path.empty() && std::filesystem::exists(path / "meson-private/meson_test_setup.dat", ignored);
}

struct MesonTest {
  std::string selector;
  os::Command command;  // without arguments if it was built for another machine
  bool should_fail = false;
  int passing_code = 0;
  bool speaks_tap = false;
};

MesonTest meson_test_of(const nlohmann::json& listed) {
  MesonTest test{listed.at("selector"),
                 {.arguments = listed.at("command"), .directory = listed.at("folder").get<std::string>()},
                 listed.at("should_fail"),
                 listed.at("passing_code"),
                 listed.at("speaks_tap")};
  for (const auto& variable : listed.at("variables").items())
    test.command.environment[variable.key()] = variable.value().get<std::string>();
  for (const nlohmann::json& name : listed.at("unset")) test.command.environment[name] = std::nullopt;
  return test;
}

class MesonSuite final : public Suite {
 public:
  explicit MesonSuite(const Invocation& invocation)
      : folder_(std::filesystem::absolute(invocation.program()).lexically_normal()),
        arguments_(invocation.own_arguments().begin(), invocation.own_arguments().end()) {
    if (!folder_.has_filename()) folder_ = folder_.parent_path();
    if (!is_meson_folder(folder_))
      throw os::Error(fmt::format("{} is not a build folder of Meson. Name the one that `meson setup` made.",
                                  invocation.program()));
    if (std::ranges::count(arguments_, "--list") > 0) throw own_listing_error("--list");
  }

  std::string_view framework() const override { return "meson"; }
  bool is_filtered() const override { return listing_.at("is_filtered"); }
  bool is_one_program() const override { return false; }

  void build(const RunCommand& run) override {
    const process::TemporaryFolder scratch;
    const auto& [script_name, script] = python::meson_lister[0];
    const auto output = scratch.path() / "output";
    const auto listing = scratch.path() / "tests.json";
    os::write_file(scratch.path() / script_name, script);
    os::Command command{.arguments = {"meson", "runpython", scratch.path() / script_name, listing},
                        .directory = folder_};
    command.arguments.insert(command.arguments.end(), arguments_.begin(), arguments_.end());
    const os::Exit exit = run(command, output);
    listing_ = nlohmann::json::parse(os::try_read_file(listing).value_or(""), nullptr, false);
    if (!exit.succeeded() || listing_.is_discarded()) {
      throw os::Error(
          fmt::format("cannot list the tests of {0}: Meson ended with {1}. Its output ended:\n{2}Check that "
                      "`meson test -C {0}` works.",
                      folder_.string(), os::describe(exit), output_tail(output)));
    }
  }

  std::vector<Case> list(const RunCommand&) override {
    const nlohmann::json& tests = listing_.at("tests");
    if (tests.empty() && !is_filtered())
      throw os::Error(
          fmt::format("{} has no tests. For its benchmarks, add --benchmark after it.", folder_.string()));
    std::vector<std::string> names;
    for (const nlohmann::json& test : tests) names.push_back(test.at("name"));
    std::vector<Case> cases = number_cases(folder_.filename(), names);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      Case& listed = cases[index];
      const std::chrono::duration<double> timeout(tests[index].at("timeout").get<double>());
      listed.constraints.timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(timeout);
      listed.constraints.runs_alone = tests[index].at("runs_alone");
      const MesonTest& test = tests_[listed.id] = meson_test_of(tests[index]);
      if (test.command.arguments.empty()) listed.skip_reason = "it is built for another machine";
    }
    return cases;
  }

  std::optional<os::Command> whole_program(const Case& selected) const override {
    const MesonTest& test = tests_.at(selected.id);
    return test.should_fail || test.passing_code != 0 || test.speaks_tap ? std::nullopt
                                                                         : std::optional(test.command);
  }

  os::Command command_for(const Case& selected, const Attempt&) const override {
    return tests_.at(selected.id).command;
  }

  // No variable's value is stored, and Meson gives each test some.
  os::Command rerun_command(const Case& selected) const override {
    os::Command command{.arguments = {"meson", "test", "-C", folder_, "--verbose"}};
    for (const nlohmann::json& setting : listing_.at("settings")) command.arguments.push_back(setting);
    command.arguments.push_back(tests_.at(selected.id).selector);
    return command;
  }

  os::Command rerun_part(const Case& whole, const os::Command& part) const override {
    const std::vector<std::string>& given = tests_.at(whole.id).command.arguments;
    os::Command added;
    std::ranges::copy_if(part.arguments, std::back_inserter(added.arguments),
                         [&given](const std::string& word) { return std::ranges::count(given, word) == 0; });
    os::Command command = rerun_command(whole);
    command.arguments.push_back("--test-args=" + os::shell_line(added));
    return command;
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    constexpr int skip_code = 77;
    constexpr int error_code = 99;
    const MesonTest& test = tests_.at(selected.id);
    TapResult result{verdict_of(exit), test.speaks_tap || exit.code == error_code};
    if (test.speaks_tap) {
      if (exit.succeeded()) result = read_tap(os::read_file(attempt.output_file));
    } else if (exit.signal == 0 && exit.code == test.passing_code) {
      result = {};
    } else if (exit.code == skip_code) {
      return {.status = results::Status::skipped, .reason = os::describe(exit)};
    } else if (exit.succeeded()) {
      result.verdict = failure(fmt::format("exit status 0, where {} is expected", test.passing_code));
    }
    if (!test.should_fail || result.is_error || result.verdict.status == results::Status::skipped)
      return result.verdict;
    return result.verdict.status == results::Status::passed ? failure("it passed, but has should_fail")
                                                            : Verdict();
  }

 private:
  std::filesystem::path folder_;
  std::vector<std::string> arguments_;  // as for `meson test`
  nlohmann::json listing_;
  std::map<results::CaseId, MesonTest> tests_;
};

}  // namespace

extern const Framework meson_framework{
    .name = "meson", .open = open_as<MesonSuite>, .owns_folder = is_meson_folder};

}  // namespace caseprof::suites
