// The tests of a CMake build folder. `ctest` only lists them; each is started directly.

#include "suites/ctest.hpp"

#include <fmt/core.h>

#include <array>
#include <fstream>
#include <map>
#include <mutex>

#include "os/files.hpp"
#include "suites/ctest_listing.hpp"
#include "suites/ctest_verdict.hpp"

namespace caseprof::suites {
namespace {

// CTest starts tests with execvp, which hands a script without a "#!" line to the shell.
bool is_bare_script(const std::filesystem::path& file) {
  std::array<char, 128> bytes{};
  std::ifstream stream(file);
  stream.read(bytes.data(), bytes.size());
  const std::string_view head(bytes.data(), stream.gcount());
  return stream.is_open() && !head.starts_with("#!") && head.find('\0') == std::string_view::npos &&
         ::access(file.c_str(), X_OK) == 0;
}

class CtestSuite final : public Suite {
 public:
  explicit CtestSuite(const Invocation& invocation)
      : folder_(std::filesystem::absolute(invocation.program()).lexically_normal()),
        listing_{.arguments = invocation.arguments(), .directory = invocation.program()} {
    if (!is_ctest_folder(invocation.program())) {
      throw os::Error(fmt::format(
          "{} is not a folder with a CTestTestfile.cmake. Name the build folder of a project that calls "
          "enable_testing().",
          invocation.program()));
    }
    if (!folder_.has_filename()) folder_ = folder_.parent_path();
    std::vector<std::string>& words = listing_.arguments;
    for (std::size_t at = 1; at < words.size(); ++at) {
      if ((words[at] == "-C" || words[at] == "--build-config") && at + 1 < words.size()) {
        configuration_ = words[++at];
      } else {
        is_filtered_ = true;
      }
    }
    words.front() = "ctest";
    words.insert(words.begin() + 1, "--show-only=json-v1");
  }

  std::string_view framework() const override { return ctest_framework.name; }
  bool is_filtered() const override { return is_filtered_; }
  bool is_one_program() const override { return false; }

  std::vector<Case> list(const RunCommand& run) override {
    std::vector<Case> cases;
    for (auto& [id, test] : read_tests(run)) {
      Case& listed = cases.emplace_back(Case{.id = id, .constraints = std::move(test.constraints)});
      if (test.is_disabled) listed.skip_reason = "disabled";
      for (const std::string& property : test.ignored_properties)
        listed.warnings.push_back(fmt::format("The test's {} property is ignored.", property));
      tests_.emplace(id, std::move(test));
    }
    if (cases.empty() && !is_filtered_) {
      throw os::Error(fmt::format(
          "ctest lists no tests in {}. If the build has several configurations, add one, as in -C Release.",
          listing_.directory.string()));
    }
    return cases;
  }

  std::optional<std::string> find_obstacle(const Case& selected, const RunCommand& run) const override {
    // An earlier test may have built the executable.
    if (test_of(selected).command.arguments.empty() && !selected.constraints.after.empty())
      find_new_executables(run);
    const CtestTest test = test_of(selected);
    if (test.fault) return test.fault;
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
    os::Command command = rerun_command(selected);
    command.environment.try_emplace("CTEST_INTERACTIVE_DEBUG_MODE", "1");
    return command;
  }

  os::Command rerun_command(const Case& selected) const override {
    os::Command command = test_of(selected).command;
    if (command.arguments.empty()) return {};
    if (configuration_) command.environment.try_emplace("CMAKE_CONFIG_TYPE", configuration_);
    if (is_bare_script(command.directory / command.arguments.front()))
      command.arguments.insert(command.arguments.begin(), "/bin/sh");
    return command;
  }

  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    return judge_ctest(test_of(selected), attempt.output_file, exit);
  }

 private:
  std::vector<std::pair<results::CaseId, CtestTest>> read_tests(const RunCommand& run) const {
    const os::TemporaryFolder scratch;
    const auto output = scratch.path() / "output";
    const os::Exit exit = run(listing_, output);
    auto tests = read_ctest_listing(os::read_file(output));
    if (!tests || !exit.succeeded()) {
      throw os::Error(
          fmt::format("cannot list the tests: `{}` ended with {}. Its output ended:\n{}Check the arguments, "
                      "and that CMake "
                      "is 3.14 or newer.",
                      os::shell_line(listing_), os::describe(exit), output_tail(output)));
    }
    std::vector<std::pair<results::CaseId, CtestTest>> numbered;
    std::unordered_map<std::string, int> seen;
    for (CtestTest& test : *tests) {
      // A relative WORKING_DIRECTORY is relative to where ctest runs.
      test.command.directory = folder_ / test.command.directory;
      results::CaseId id{folder_.filename(), test.name, ++seen[test.name]};
      numbered.emplace_back(std::move(id), std::move(test));
    }
    return numbered;
  }

  void find_new_executables(const RunCommand& run) const {
    const auto fresh = read_tests(run);
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, test] : fresh) {
      const auto known = tests_.find(id);
      if (known != tests_.end() && known->second.command.arguments.empty())
        known->second.command.arguments = test.command.arguments;
    }
  }

  CtestTest test_of(const Case& selected) const {
    const std::scoped_lock lock(mutex_);
    return tests_.at(selected.id);
  }

  std::filesystem::path folder_;
  os::Command listing_;
  std::optional<std::string> configuration_;
  bool is_filtered_ = false;
  mutable std::mutex mutex_;
  mutable std::map<results::CaseId, CtestTest> tests_;
};

}  // namespace

bool is_ctest_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  return !path.empty() && std::filesystem::exists(path / "CTestTestfile.cmake", ignored);
}

const Framework ctest_framework{
    .name = "ctest",
    .detect = [](const Executable&) { return Evidence::none; },
    // NOLINTNEXTLINE(performance-unnecessary-value-param): the table fixes the signature
    .open = [](Invocation invocation) -> std::unique_ptr<Suite> {
      return std::make_unique<CtestSuite>(invocation);
    }};

}  // namespace caseprof::suites
