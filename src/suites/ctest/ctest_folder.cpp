#include "suites/ctest/ctest_folder.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "os/files.hpp"
#include "os/text.hpp"
#include "process/temporary_folder.hpp"
#include "suites/ctest/ctest_arguments.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view pre_test_name = "CTEST_CUSTOM_PRE_TEST";
constexpr std::string_view post_test_name = "CTEST_CUSTOM_POST_TEST";

// CTestCustom.cmake is a program, so CTest runs it, and lists the commands that it sets as tests.
constexpr std::string_view custom_command_lister = R"cmake(
include("$ENV{CASEPROF_CUSTOM_FILE}")
get_filename_component(folder "$ENV{CASEPROF_CUSTOM_FILE}" DIRECTORY)
foreach(kind CTEST_CUSTOM_PRE_TEST CTEST_CUSTOM_POST_TEST)
  set(name ${kind})
  set(number 1)
  foreach(command ${${kind}})
    separate_arguments(words UNIX_COMMAND "${command}")
    add_test(${name} ${words})
    set_tests_properties(${name} PROPERTIES WORKING_DIRECTORY "${folder}")
    math(EXPR number "${number} + 1")
    set(name ${kind}.${number})
  endforeach()
endforeach()
)cmake";

// Even a listing writes Testing/Temporary/LastTest.log. With a submit index it writes a file of that number
// instead, which this removes, with the folders that were made for it.
class ListingLog {
 public:
  explicit ListingLog(const fs::path& folder) : logs_(folder / "Testing/Temporary") {
    std::error_code ignored;
    for (const fs::path& level : {logs_, logs_.parent_path()}) {
      if (!fs::exists(fs::symlink_status(level, ignored))) absent_.push_back(level);
    }
  }
  ListingLog(const ListingLog&) = delete;
  ListingLog& operator=(const ListingLog&) = delete;
  ~ListingLog() {
    ::unlink((logs_ / ("LastTest_" + index_ + ".log")).c_str());
    for (const fs::path& level : absent_) ::rmdir(level.c_str());
  }

  const std::string& index() const { return index_; }

 private:
  static constexpr int first_index = 1'000'000'000;  // beyond those of any dashboard

  fs::path logs_;
  std::string index_ = std::to_string(first_index + ::getpid());
  std::vector<fs::path> absent_;
};

os::Error ctest_error(const os::Command& command, os::Exit exit, const fs::path& output) {
  return os::Error(
      fmt::format("cannot list the tests: `{}` ended with {}. Its output ended:\n{}Check the arguments, and "
                  "that CMake is 3.14 or newer.",
                  os::shell_line(command), os::describe(exit), output_tail(output)));
}

std::string ctest_output(const os::Command& command, const RunCommand& run) {
  const process::TemporaryFolder scratch;
  const fs::path output = scratch.path() / "output";
  if (const os::Exit exit = run(command, output); !exit.succeeded()) throw ctest_error(command, exit, output);
  return os::read_file(output);
}

CmakeVersion ctest_version(const RunCommand& run) {
  CmakeVersion version;
  RE2::PartialMatch(ctest_output({.arguments = {"ctest", "--version"}}, run), R"(version (\d+)\.(\d+))",
                    &version.first, &version.second);
  return version;
}

std::vector<CtestTest> described_tests(os::Command command, const RunCommand& run) {
  command.arguments.insert(command.arguments.begin() + 1, "--show-only=json-v1");
  const process::TemporaryFolder scratch;
  const fs::path output = scratch.path() / "output";
  const os::Exit exit = run(command, output);
  std::optional<CmakeVersion> version;
  auto tests = read_ctest_listing(os::read_file(output), [&] {
    if (!version) version = ctest_version(run);
    return *version;
  });
  if (!tests || !exit.succeeded()) throw ctest_error(command, exit, output);
  return std::move(*tests);
}

std::vector<CtestTest> custom_commands(const fs::path& file, const RunCommand& run) {
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return {};
  const process::TemporaryFolder scratch;
  os::write_file(scratch.path() / "CTestTestfile.cmake", custom_command_lister);
  return described_tests(
      {.arguments = {"ctest"}, .environment = {{"CASEPROF_CUSTOM_FILE", file}}, .directory = scratch.path()},
      run);
}

// Older versions of ctest run those commands even for a listing, so they get a folder that has all but them.
void mirror_without_commands(const fs::path& folder, const fs::path& custom_file, const fs::path& mirror) {
  const std::set<fs::path> replaced{"CTestTestfile.cmake", "CTestCustom.cmake", "CTestConfiguration.ini",
                                    "DartConfiguration.tcl"};
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (!replaced.contains(entry.filename())) fs::create_symlink(entry, mirror / entry.filename());
  }
  os::write_file(mirror / "CTestTestfile.cmake", fmt::format("subdirs([====[{}]====])\n", folder.string()));
  os::write_file(mirror / "CTestCustom.cmake",
                 fmt::format("include([====[{}]====])\nunset({})\nunset({})\n", custom_file.string(),
                             pre_test_name, post_test_name));
}

// They become fixtures that every test needs.
void add_custom_commands(std::vector<CtestTest>& tests, std::vector<CtestTest> commands) {
  std::vector<std::string> set_ups;
  for (CtestTest& command : commands) {
    Constraints& constraints = command.constraints;
    constraints.needs = set_ups;
    constraints.timeout = std::chrono::nanoseconds::zero();
    if (command.name.starts_with(pre_test_name)) {
      constraints.sets_up = {command.name};
      tests.insert(tests.begin() + std::ssize(set_ups), command);
      set_ups.push_back(command.name);
    } else {
      constraints.cleans_up = {std::string(post_test_name)};
      for (const CtestTest& earlier : tests) constraints.after.push_back(earlier.name);
      tests.push_back(command);
    }
  }
  for (CtestTest& test : tests) {
    if (test.is_disabled || std::ranges::count(commands, test.name, &CtestTest::name) > 0) continue;
    test.constraints.needs.insert(test.constraints.needs.end(), set_ups.begin(), set_ups.end());
    test.constraints.needs.emplace_back(post_test_name);
  }
}

}  // namespace

CtestFolder::CtestFolder(const fs::path& path) : path_(fs::absolute(path).lexically_normal()) {
  if (!path_.has_filename()) path_ = path_.parent_path();
}

std::string CtestFolder::setting(std::string_view key) const {
  auto text = os::try_read_file(path_ / "CTestConfiguration.ini");
  if (!text) text = os::try_read_file(path_ / "DartConfiguration.tcl");
  const std::string start = std::string(key) + ':';
  std::string value;
  std::istringstream lines(text.value_or(""));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(start)) value = os::trim(std::string_view(line).substr(start.size()));
  }
  return value;
}

std::chrono::nanoseconds CtestFolder::default_timeout() const {
  return ctest_seconds(std::strtod(setting("TimeOut").c_str(), nullptr));
}

std::optional<fs::path> CtestFolder::resource_file() const {
  std::string file;
  // As CMake generates the line.
  if (!RE2::PartialMatch(os::read_file(path_ / "CTestTestfile.cmake"),
                         R"re((?m)^set\(CTEST_RESOURCE_SPEC_FILE "(.+)"\)$)re", &file))
    return std::nullopt;
  return file;
}

std::vector<CtestTest> CtestFolder::list(const std::vector<std::string>& arguments,
                                         const RunCommand& run) const {
  std::error_code ignored;
  const fs::path custom_file =
      path_ / (fs::exists(path_ / "CTestCustom.cmake", ignored) ? "CTestCustom.cmake" : "CTestCustom.ctest");
  std::vector<CtestTest> commands = custom_commands(custom_file, run);
  std::optional<process::TemporaryFolder> mirror;
  if (!commands.empty()) mirror_without_commands(path_, custom_file, mirror.emplace().path());
  const ListingLog log(mirror ? path_ : path_ / setting("BuildDirectory"));
  os::Command command{.arguments = {"ctest", "--submit-index", log.index()},
                      .directory = mirror ? mirror->path() : path_};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  std::vector<CtestTest> tests = described_tests(command, run);
  command.arguments.insert(command.arguments.begin() + 1, "--show-only");
  tests = with_unavailable_tests(std::move(tests), ctest_output(command, run));

  std::ranges::stable_sort(tests, std::greater<>(), &CtestTest::cost);
  // A relative WORKING_DIRECTORY is relative to where ctest runs.
  for (CtestTest& test : tests) test.command.directory = path_ / test.command.directory;
  if (mirror && std::ranges::any_of(tests, &CtestTest::is_available))
    add_custom_commands(tests, std::move(commands));
  return tests;
}

}  // namespace caseprof::suites
