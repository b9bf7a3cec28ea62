// The tests of a CMake build folder. `ctest` only lists them; each is started directly.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <fstream>
#include <map>
#include <mutex>

#include "os/hidden_values.hpp"
#include "suites/ctest/ctest_arguments.hpp"
#include "suites/ctest/ctest_folder.hpp"
#include "suites/ctest/ctest_verdict.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

bool is_ctest_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  return !path.empty() && std::filesystem::exists(path / "CTestTestfile.cmake", ignored);
}

// CTest starts tests with execvp, which hands a script without a "#!" line to the shell.
bool is_bare_script(const std::filesystem::path& file) {
  std::array<char, 128> bytes{};
  std::ifstream stream(file);
  stream.read(bytes.data(), bytes.size());
  const std::string_view head(bytes.data(), stream.gcount());
  return stream.is_open() && !head.starts_with("#!") && head.find('\0') == std::string_view::npos &&
         ::access(file.c_str(), X_OK) == 0;
}

std::string regex_for_only(const std::string& name) {
  std::string regex = "^";
  for (const char letter : name) {
    if (std::string_view("^$.[]()|*+?\\").find(letter) != std::string_view::npos) regex += '\\';
    regex += letter;
  }
  return regex + '$';
}

class CtestSuite final : public Suite {
 public:
  explicit CtestSuite(const Invocation& invocation)
      : folder_(invocation.program()), arguments_(read_ctest_arguments(invocation.own_arguments())) {
    if (!is_ctest_folder(invocation.program())) {
      throw os::Error(fmt::format(
          "{} is not a folder with a CTestTestfile.cmake. Name the build folder of a project that calls "
          "enable_testing().",
          invocation.program()));
    }
  }

  std::string_view framework() const override { return "ctest"; }
  bool is_filtered() const override { return arguments_.is_filtered; }
  bool is_one_program() const override { return false; }

  std::vector<Case> list(const RunCommand& run) override {
    const std::vector<CtestTest> tests = folder_.list(arguments_.for_listing, run);
    if (std::ranges::none_of(tests, &CtestTest::is_available) && !(tests.empty() && is_filtered())) {
      throw os::Error(fmt::format(
          "ctest lists no tests in {}{}. If the build has several configurations, name one, as in -C "
          "Release.",
          folder_.path().string(), tests.empty() ? "" : " that are available " + in_configuration()));
    }
    resource_file_ = arguments_.resource_file ? arguments_.resource_file : folder_.resource_file();
    for (const CtestTest& test : tests) {
      if (!test.generated_resource_file.empty()) resource_file_ = test.generated_resource_file;
    }
    const auto given_timeout = arguments_.timeout.value_or(std::chrono::nanoseconds::zero());
    const auto default_timeout = given_timeout.count() > 0 ? given_timeout : folder_.default_timeout();
    std::vector<Case> cases = cases_of(tests);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const CtestTest& test = tests_.emplace(cases[index].id, tests[index]).first->second;
      if (test.is_disabled) cases[index].skip_reason = "disabled";
      cases[index].warnings = arguments_.warnings;
      cases[index].constraints = constraints_of(test);
      cases[index].constraints.default_timeout = default_timeout;
    }
    return cases;
  }

  std::optional<std::string> find_obstacle(const Case& selected, const RunCommand& run) const override {
    if (!test_of(selected).is_available) {
      return fmt::format("it is not available {}. Name one after the build folder, as in -C Release",
                         in_configuration());
    }
    if (test_of(selected).command.arguments.empty()) find_new_executables(run);
    const CtestTest test = test_of(selected);
    if (test.fault) return test.fault;
    try {
      resource_variables(test);
    } catch (const std::runtime_error& shortage) {
      return shortage.what();
    }
    std::error_code ignored;
    for (const std::string& file : test.required_files) {
      if (!std::filesystem::exists(test.command.directory / file, ignored))
        return fmt::format("its required file {} is missing", file);
    }
    if (test.command.arguments.empty())
      return "CTest cannot find its executable. Check that it has been built";
    return std::nullopt;
  }

  os::Command command_for(const Case& selected, const Attempt&) const override {
    const CtestTest test = test_of(selected);
    os::Command command = own_command(test);
    command.environment.try_emplace("CTEST_INTERACTIVE_DEBUG_MODE", "1");
    if (test.configuration) command.environment.try_emplace("CMAKE_CONFIG_TYPE", test.configuration);
    command.environment["CTEST_RESOURCE_GROUP_COUNT"] = std::nullopt;
    for (const auto& [name, value] : resource_variables(test)) command.environment[name] = value;
    return command;
  }

  std::optional<os::Command> whole_program(const Case& selected) const override {
    const CtestTest test = test_of(selected);
    const bool has_own_verdict = test.will_fail || test.skip_code || !test.pass_patterns.empty() ||
                                 !test.fail_patterns.empty() || !test.skip_patterns.empty();
    const bool has_conditions = test.fault || !test.required_files.empty() || !test.resource_groups.empty();
    if (has_own_verdict || has_conditions || !test.is_available || test.command.arguments.empty())
      return std::nullopt;
    return command_for(selected, {});
  }

  os::Command rerun_part(const Case& whole, const os::Command& part) const override {
    const os::Command own = rerun_command(whole);
    return own.arguments.front() == part.arguments.front() ? os::Command{part.arguments, {}, own.directory}
                                                           : own;
  }

  // No variable's value is stored, so a test that is given any is left to ctest, which knows them.
  os::Command rerun_command(const Case& selected) const override {
    const CtestTest test = test_of(selected);
    const std::vector<std::string>& words = test.command.arguments;
    if (words.empty()) return {};
    if (test.command.environment.empty() && test.resource_groups.empty() && os::hide_values(words) == words)
      return own_command(test);
    os::Command command{.arguments = {"ctest", "--output-on-failure", "-R", regex_for_only(test.name)},
                        .directory = folder_.path()};
    if (test.configuration) command.arguments.insert(command.arguments.end(), {"-C", *test.configuration});
    if (arguments_.resource_file)
      command.arguments.insert(command.arguments.end(), {"--resource-spec-file", *arguments_.resource_file});
    return command;
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    may_have_new_executables_ = true;
    return judge_ctest(test_of(selected), attempt.output_file, exit);
  }

 private:
  std::string in_configuration() const {
    return arguments_.configuration ? fmt::format("in the configuration '{}'", *arguments_.configuration)
                                    : "without a configuration";
  }

  std::vector<Case> cases_of(const std::vector<CtestTest>& tests) const {
    std::vector<std::string> names;
    std::ranges::transform(tests, std::back_inserter(names), &CtestTest::name);
    return number_cases(folder_.path().filename(), names);
  }

  Constraints constraints_of(const CtestTest& test) const {
    Constraints constraints = test.constraints;
    if (!test.timeout_patterns.empty()) {
      constraints.later_timeout = {std::bind_front(has_timeout_match, test), test.timeout_after_match};
    }
    if (!resource_file_) return constraints;
    // So it may choose among all the resources of those types. No RESOURCE_LOCK has a ";" in its name.
    for (const std::vector<ResourceNeed>& group : test.resource_groups) {
      for (const ResourceNeed& need : group) constraints.locks.push_back(";" + need.type);
    }
    return constraints;
  }

  std::map<std::string, std::string> resource_variables(const CtestTest& test) const {
    if (!resource_file_ || !test.generated_resource_file.empty()) return {};
    return allocate_resources(test.resource_groups, folder_.path() / *resource_file_);
  }

  static os::Command own_command(const CtestTest& test) {
    os::Command command = test.command;
    if (is_bare_script(command.directory / command.arguments.front()))
      command.arguments.insert(command.arguments.begin(), "/bin/sh");
    return command;
  }

  // An earlier test may have built them.
  void find_new_executables(const RunCommand& run) const {
    const std::scoped_lock one_listing(listing_mutex_);
    if (!may_have_new_executables_.exchange(false)) return;
    const std::vector<CtestTest> fresh = folder_.list(arguments_.for_listing, run);
    const std::vector<Case> cases = cases_of(fresh);
    const std::scoped_lock lock(mutex_);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const auto known = tests_.find(cases[index].id);
      if (known != tests_.end() && known->second.command.arguments.empty())
        known->second.command.arguments = fresh[index].command.arguments;
    }
  }

  CtestTest test_of(const Case& selected) const {
    const std::scoped_lock lock(mutex_);
    return tests_.at(selected.id);
  }

  CtestFolder folder_;
  CtestArguments arguments_;
  std::optional<std::filesystem::path> resource_file_;
  mutable std::mutex listing_mutex_;
  mutable std::atomic<bool> may_have_new_executables_ = false;
  mutable std::mutex mutex_;
  mutable std::map<results::CaseId, CtestTest> tests_;
};

}  // namespace

extern const Framework ctest_framework{
    .name = "ctest", .open = open_as<CtestSuite>, .owns_folder = is_ctest_folder};

}  // namespace caseprof::suites
