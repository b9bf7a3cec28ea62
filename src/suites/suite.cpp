#include "suites/suite.hpp"

#include <fmt/core.h>

#include <array>
#include <tuple>

#include "suites/ctest.hpp"
#include "suites/framework.hpp"
#include "suites/mixed_program.hpp"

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

// Null if it has none.
const Framework* detect_test_framework(const Executable& executable) {
  const Framework* best = nullptr;
  Evidence strongest = Evidence::linked;
  for (const Framework* framework : frameworks) {
    const Evidence evidence = framework->without_tests ? framework->detect(executable) : Evidence::none;
    if (evidence > strongest) std::tie(best, strongest) = std::tie(framework, evidence);
  }
  return best;
}

// `chosen` is null if the user named no framework.
std::unique_ptr<Suite> open_program(const Framework* chosen, Invocation invocation,
                                    const Executable& executable) {
  const bool chose_tests = chosen != nullptr && chosen->without_tests != nullptr;
  const bool may_mix = chosen == nullptr || chose_tests || chosen == &benchmark_framework;
  const Evidence benchmarks = may_mix ? benchmark_framework.detect(executable) : Evidence::none;
  const Framework* tests = benchmarks < Evidence::likely ? nullptr
                           : chose_tests                 ? chosen
                                                         : detect_test_framework(executable);
  if (tests == nullptr) return (chosen ? *chosen : detect_framework(executable)).open(std::move(invocation));
  return open_mixed_program(std::move(invocation),
                            {.tests = tests,
                             .lists_tests = chosen != &benchmark_framework,
                             .lists_benchmarks = !chose_tests,
                             .is_mainly_tests = tests->detect(executable) >= benchmarks});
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
  if (framework == "auto") return open_program(nullptr, Invocation(command, 0), Executable(file));
  const Framework& chosen = framework_named(framework);
  const std::size_t program = &chosen == &command_framework ? 0 : find_program(command, chosen);
  return open_program(&chosen, Invocation(command, program),
                      Executable(os::find_executable(command[program])));
}

}  // namespace caseprof::suites
