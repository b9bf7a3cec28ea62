#include "suites/ctest/ctest_listing.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <sstream>

#include "suites/ctest/ctest_arguments.hpp"

namespace caseprof::suites {
namespace {

using Variables = decltype(os::Command::environment);
using VersionQuery = std::function<CmakeVersion()>;

std::optional<std::string> value_in(const Variables& changes, const std::string& name) {
  if (const auto changed = changes.find(name); changed != changes.end()) return changed->second;
  const char* inherited = std::getenv(name.c_str());
  return inherited != nullptr ? std::optional<std::string>(inherited) : std::nullopt;
}

// One NAME=OPERATION:VALUE, on top of `base`. False if it is malformed.
bool modify_variable(const std::string& entry, const Variables& base, Variables& changes,
                     const VersionQuery& version) {
  const std::size_t equals = entry.find('=');
  const std::size_t colon = entry.find(':', equals);
  if (colon == std::string::npos) return false;
  const std::string name = entry.substr(0, equals);
  const std::string operation = entry.substr(equals + 1, colon - equals - 1);
  const std::string value = entry.substr(colon + 1);
  if (operation == "reset") {
    changes.erase(name);
    return true;
  }
  if (operation == "set" || operation == "unset") {
    changes[name] = operation == "set" ? std::optional(value) : std::nullopt;
    return true;
  }
  // Before CMake 4.4, what is extended after an `unset` is the value from before the modifications.
  const bool starts_empty = changes.contains(name) && !changes[name] && version() >= CmakeVersion{4, 4};
  const std::string old = changes[name].value_or(starts_empty ? "" : value_in(base, name).value_or(""));
  const std::map<std::string, std::string> separators{
      {"string", ""}, {"path_list", ":"}, {"cmake_list", ";"}};
  for (const auto& [kind, separator] : separators) {
    const bool appends = operation == kind + "_append";
    if (!appends && operation != kind + "_prepend") continue;
    changes[name] = (appends ? old : value) + (old.empty() ? "" : separator) + (appends ? value : old);
    return true;
  }
  return false;
}

void set_variables(CtestTest& test, const std::vector<std::string>& assignments,
                   const std::vector<std::string>& modifications, const VersionQuery& version) {
  Variables base;
  for (const std::string& entry : assignments) {
    const std::size_t equals = entry.find('=');
    base[entry.substr(0, equals)] =
        equals == std::string::npos ? std::nullopt : std::optional(entry.substr(equals + 1));
  }
  for (std::size_t at = 0; at < modifications.size(); ++at) {
    if (modify_variable(modifications[at], base, test.command.environment, version)) continue;
    // Not quoted, because any part of it may be the value.
    test.fault = fmt::format(
        "entry {} of its ENVIRONMENT_MODIFICATION is not NAME=OPERATION:VALUE with a known operation",
        at + 1);
  }
  test.command.environment.merge(base);
}

ResourceGroups read_resource_groups(const nlohmann::json& listed) {
  ResourceGroups groups;
  for (const auto& group : listed) {
    std::vector<ResourceNeed>& needs = groups.emplace_back();
    for (const auto& need : group.at("requirements"))
      needs.push_back({need.at(".type").get<std::string>(), need.at("slots").get<std::int64_t>()});
  }
  return groups;
}

CtestTest read_ctest_test(const nlohmann::json& listed, const VersionQuery& version) {
  auto properties = nlohmann::json::object();
  for (const auto& property : listed.value("properties", nlohmann::json::array()))
    properties[property.at("name").get<std::string>()] = property.at("value");
  const auto list = [&](const char* name) { return properties.value(name, std::vector<std::string>()); };

  CtestTest test{
      .name = listed.at("name"),
      .command = {.arguments = listed.value("command", std::vector<std::string>()),
                  .directory = properties.value("WORKING_DIRECTORY", "")},
      .constraints = {.after = list("DEPENDS"),
                      .needs = list("FIXTURES_REQUIRED"),
                      .sets_up = list("FIXTURES_SETUP"),
                      .cleans_up = list("FIXTURES_CLEANUP"),
                      .locks = list("RESOURCE_LOCK"),
                      .runs_alone = properties.value("RUN_SERIAL", false),
                      .processors = static_cast<std::size_t>(std::max(properties.value("PROCESSORS", 1), 1))},
      .cost = properties.value("COST", 0.0),
      .is_disabled = properties.value("DISABLED", false),
      .will_fail = properties.value("WILL_FAIL", false),
      .pass_patterns = list("PASS_REGULAR_EXPRESSION"),
      .fail_patterns = list("FAIL_REGULAR_EXPRESSION"),
      .skip_patterns = list("SKIP_REGULAR_EXPRESSION"),
      .required_files = list("REQUIRED_FILES"),
      .resource_groups = read_resource_groups(properties.value("RESOURCE_GROUPS", nlohmann::json::array())),
      .generated_resource_file = properties.value("GENERATED_RESOURCE_SPEC_FILE", "")};
  if (test.is_disabled) test.constraints.needs.clear();
  if (properties.contains("SKIP_RETURN_CODE")) test.skip_code = properties["SKIP_RETURN_CODE"].get<int>();
  if (const double seconds = properties.value("TIMEOUT", -1.0); seconds >= 0)
    test.constraints.timeout = ctest_seconds(seconds);
  if (const auto after_match = properties.find("TIMEOUT_AFTER_MATCH"); after_match != properties.end()) {
    after_match->at("regex").get_to(test.timeout_patterns);
    test.timeout_after_match = ctest_seconds(after_match->at("timeout").get<double>());
  }
  if (listed.contains("config")) test.configuration = listed["config"].get<std::string>();
  set_variables(test, list("ENVIRONMENT"), list("ENVIRONMENT_MODIFICATION"), version);
  return test;
}

}  // namespace

std::optional<std::vector<CtestTest>> read_ctest_listing(std::string_view output,
                                                         const std::function<CmakeVersion()>& version) {
  // The list comes last, and only its outermost braces are not indented.
  const std::size_t start = output.rfind("{\n  \"");
  const std::size_t end = output.find("\n}", start);
  if (end == std::string_view::npos) return std::nullopt;
  try {
    const auto listing = nlohmann::json::parse(output.substr(start, end + 2 - start));
    std::vector<CtestTest> tests;
    for (const auto& listed : listing.at("tests")) tests.push_back(read_ctest_test(listed, version));
    return tests;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::vector<CtestTest> with_unavailable_tests(std::vector<CtestTest> tests, const std::string& plain_output) {
  const RE2 row(R"(  Test +#\d+: (.*?)( \(Disabled\))?)", RE2::Latin1);
  std::vector<CtestTest> named;
  std::istringstream lines(plain_output);
  for (std::string line, name, disabled; std::getline(lines, line);) {
    if (RE2::FullMatch(line, row, &name, &disabled))
      named.push_back({.name = name, .is_available = false, .is_disabled = !disabled.empty()});
  }
  if (named.size() <= tests.size()) return tests;
  // Both lists have the same order.
  std::size_t missing = named.size() - tests.size();
  auto described = tests.begin();
  for (CtestTest& test : named) {
    const bool is_next =
        described != tests.end() && described->name.substr(0, described->name.find('\n')) == test.name;
    if (is_next || missing == 0) {
      test = std::move(*described++);
    } else {
      --missing;
    }
  }
  return named;
}

}  // namespace caseprof::suites
