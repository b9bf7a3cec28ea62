#include "suites/suite.hpp"

#include <fmt/core.h>

#include <array>

#include "suites/ctest.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

// Between equal evidence, the earlier one wins.
const std::array frameworks{&gtest_framework,     &catch2_framework, &doctest_framework,
                            &benchmark_framework, &ctest_framework,  &command_framework};

const Framework& detect_framework(const Executable& executable) {
  const Framework* best = &command_framework;
  Evidence strongest = Evidence::none;
  for (const Framework* framework : frameworks) {
    const Evidence evidence = framework->detect(executable);
    if (evidence == Evidence::certain) return *framework;
    if (evidence > strongest) {
      best = framework;
      strongest = evidence;
    }
  }
  return *best;
}

const Framework& framework_named(std::string_view name) {
  std::string known = "auto";
  for (const Framework* framework : frameworks) {
    if (framework->name == name) return *framework;
    known += fmt::format(", {}", framework->name);
  }
  throw os::Error(fmt::format("unknown framework '{}'. Choose one of {}.", name, known));
}

// Looks past a launcher for the framework's program. One that a script hides leaves the first word.
std::size_t find_program(const std::vector<std::string>& command, const Framework& framework) {
  for (std::size_t i = 0; i < command.size(); ++i) {
    try {
      if (framework.detect(Executable(os::find_executable(command[i]))) != Evidence::none) return i;
    } catch (const os::Error&) {
      continue;  // an ordinary argument
    }
  }
  return 0;
}

}  // namespace

std::vector<std::string> framework_names() {
  std::vector<std::string> names{"auto"};
  for (const Framework* framework : frameworks) names.emplace_back(framework->name);
  return names;
}

std::unique_ptr<Suite> open_suite(const std::vector<std::string>& command, std::string_view framework) {
  if (command.empty())
    throw os::Error("no command to run. Name a test program, as in `caseprof run ./tests`.");
  if (framework == ctest_framework.name || (framework == "auto" && is_ctest_folder(command.front())))
    return ctest_framework.open(Invocation(command, 0));
  const std::filesystem::path file = os::find_executable(command.front());
  if (framework == "auto") return detect_framework(Executable(file)).open(Invocation(command, 0));
  const Framework& chosen = framework_named(framework);
  return chosen.open(Invocation(command, &chosen == &command_framework ? 0 : find_program(command, chosen)));
}

}  // namespace caseprof::suites
