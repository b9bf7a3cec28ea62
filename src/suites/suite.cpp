#include "suites/suite.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

// Null if there is none.
const Framework* first_framework(const auto& is_wanted) {
  const auto found = std::ranges::find_if(frameworks(), is_wanted);
  return found == frameworks().end() ? nullptr : &found->get();
}

struct Detected {
  const Framework* framework = nullptr;
  Evidence evidence = Evidence::none;
};

// The likeliest of the candidates, if its evidence is beyond `least`.
Detected detect_among(const Executable& executable, const auto& is_candidate, Evidence least) {
  Detected best{nullptr, least};
  for (const Framework& framework : frameworks()) {
    if (framework.detect == nullptr || !is_candidate(framework) || best.evidence == Evidence::certain)
      continue;
    if (const Evidence evidence = framework.detect(executable); evidence > best.evidence)
      best = {&framework, evidence};
  }
  return best;
}

const Framework& detect_framework(const Executable& executable) {
  const Detected best = detect_among(
      executable, [](const Framework&) { return true; }, Evidence::none);
  return best.framework != nullptr ? *best.framework : *first_framework(&Framework::takes_any_program);
}

const Framework& framework_named(std::string_view name) {
  if (const Framework* found = first_framework([name](const Framework& each) { return each.name == name; }))
    return *found;
  throw os::Error(
      fmt::format("unknown framework '{}'. Choose one of {}.", name, fmt::join(framework_names(), ", ")));
}

const Framework* owner_of_folder(const std::filesystem::path& path) {
  return first_framework(
      [&path](const Framework& each) { return each.owns_folder != nullptr && each.owns_folder(path); });
}

// Looks past a launcher for the framework's program. One that a script hides leaves the first word.
std::size_t find_program(const std::vector<std::string>& command, const Framework& framework) {
  for (std::size_t i = 0; framework.detect != nullptr && i < command.size(); ++i) {
    try {
      if (framework.detect(Executable(os::find_executable(command[i]))) != Evidence::none) return i;
    } catch (const os::Error&) {
      continue;  // an ordinary argument
    }
  }
  return 0;
}

// `chosen` is null if the user named no framework.
std::unique_ptr<Suite> open_program(const Framework* chosen, Invocation invocation,
                                    const Executable& executable) {
  const bool chose_tests = chosen != nullptr && chosen->without_tests != nullptr;
  const auto may_mix = [&](const Framework& each) {
    return each.open_mixed != nullptr && (chosen == nullptr || chose_tests || chosen == &each);
  };
  const auto has_tests = [](const Framework& each) { return each.without_tests != nullptr; };
  const Detected benchmarks = detect_among(executable, may_mix, Evidence::linked);
  const Framework* tests = benchmarks.framework == nullptr ? nullptr
                           : chose_tests                   ? chosen
                                         : detect_among(executable, has_tests, Evidence::linked).framework;
  if (tests == nullptr) return (chosen ? *chosen : detect_framework(executable)).open(std::move(invocation));
  return benchmarks.framework->open_mixed(
      std::move(invocation), {.tests = tests,
                              .lists_tests = chosen != benchmarks.framework,
                              .lists_benchmarks = !chose_tests,
                              .is_mainly_tests = tests->detect(executable) >= benchmarks.evidence});
}

}  // namespace

std::vector<std::string> framework_names() {
  std::vector<std::string> names{"auto"};
  for (const Framework& framework : frameworks()) names.emplace_back(framework.name);
  return names;
}

const std::vector<FrameworkFrames>& framework_frames() {
  static const std::vector<FrameworkFrames> all = [] {
    std::vector<FrameworkFrames> found;
    for (const Framework& framework : frameworks())
      std::ranges::copy(framework.frames, std::back_inserter(found));
    return found;
  }();
  return all;
}

bool is_build_folder(const std::filesystem::path& path) { return owner_of_folder(path) != nullptr; }

std::unique_ptr<Suite> open_suite(const std::vector<std::string>& command, std::string_view framework,
                                  const std::filesystem::path& directory) {
  if (command.empty())
    throw os::Error("no command to run. Name a test program, as in `caseprof run ./tests`.");
  const Framework* chosen =
      framework == "auto" ? owner_of_folder(command.front()) : &framework_named(framework);
  if (chosen != nullptr && chosen->owns_folder != nullptr) return chosen->open(Invocation(command, 0));
  os::find_executable(command.front());
  for (const Framework& each : frameworks()) {
    if (each.find_in_command == nullptr || (chosen != nullptr && chosen != &each)) continue;
    if (const auto word = each.find_in_command(command, chosen != nullptr))
      return each.open(Invocation(command, *word).within(directory));
  }
  if (chosen != nullptr && chosen->find_in_command != nullptr) return chosen->open(Invocation(command, 0));
  const std::size_t program = chosen == nullptr ? 0 : find_program(command, *chosen);
  return open_program(chosen, Invocation(command, program),
                      Executable(os::find_executable(command[program])));
}

std::unique_ptr<Suite> open_nested_suite(os::Command command, std::string name) {
  const Executable executable(os::executable_of(command));
  auto suite = open_program(nullptr, Invocation(std::move(command), std::move(name)), executable);
  return suite->is_plain_command() ? nullptr : std::move(suite);
}

}  // namespace caseprof::suites
