#include "suites/ctest_listing.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace caseprof::suites {
namespace {

using Variables = decltype(os::Command::environment);

std::optional<std::string> value_in(const Variables& changes, const std::string& name) {
  if (const auto changed = changes.find(name); changed != changes.end()) return changed->second;
  const char* inherited = std::getenv(name.c_str());
  return inherited != nullptr ? std::optional<std::string>(inherited) : std::nullopt;
}

// One NAME=OPERATION:VALUE, on top of `base`. False if it is malformed.
bool modify_variable(const std::string& entry, const Variables& base, Variables& changes) {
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
  // After an `unset` too, CTest extends the value from before the modifications.
  const std::string old = changes[name].value_or(value_in(base, name).value_or(""));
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
                   const std::vector<std::string>& modifications) {
  Variables base;
  for (const std::string& entry : assignments) {
    const std::size_t equals = entry.find('=');
    base[entry.substr(0, equals)] =
        equals == std::string::npos ? std::nullopt : std::optional(entry.substr(equals + 1));
  }
  for (const std::string& entry : modifications) {
    if (!modify_variable(entry, base, test.command.environment))
      test.fault =
          "its ENVIRONMENT_MODIFICATION '" + entry + "' is not NAME=OPERATION:VALUE with a known operation";
  }
  test.command.environment.merge(base);
}

CtestTest read_ctest_test(const nlohmann::json& listed) {
  auto properties = nlohmann::json::object();
  for (const auto& property : listed.value("properties", nlohmann::json::array()))
    properties[property.at("name").get<std::string>()] = property.at("value");
  const auto list = [&](const char* name) { return properties.value(name, std::vector<std::string>()); };

  CtestTest test{.name = listed.at("name"),
                 .command = {.arguments = listed.value("command", std::vector<std::string>()),
                             .directory = properties.value("WORKING_DIRECTORY", "")},
                 .constraints = {.after = list("DEPENDS"),
                                 .needs = list("FIXTURES_REQUIRED"),
                                 .sets_up = list("FIXTURES_SETUP"),
                                 .cleans_up = list("FIXTURES_CLEANUP"),
                                 .locks = list("RESOURCE_LOCK"),
                                 .runs_alone = properties.value("RUN_SERIAL", false)},
                 .is_disabled = properties.value("DISABLED", false),
                 .will_fail = properties.value("WILL_FAIL", false),
                 .pass_patterns = list("PASS_REGULAR_EXPRESSION"),
                 .fail_patterns = list("FAIL_REGULAR_EXPRESSION"),
                 .skip_patterns = list("SKIP_REGULAR_EXPRESSION"),
                 .required_files = list("REQUIRED_FILES")};
  if (test.is_disabled) test.constraints.needs.clear();
  if (properties.contains("SKIP_RETURN_CODE")) test.skip_code = properties["SKIP_RETURN_CODE"].get<int>();
  if (const double seconds = properties.value("TIMEOUT", -1.0); seconds >= 0) {
    constexpr double longest_seconds = 1e9;  // still fits in nanoseconds
    test.constraints.timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(
        std::chrono::duration<double>(std::min(seconds, longest_seconds)));
  }
  set_variables(test, list("ENVIRONMENT"), list("ENVIRONMENT_MODIFICATION"));
  for (const char* name : {"TIMEOUT_AFTER_MATCH", "RESOURCE_GROUPS"}) {
    if (properties.contains(name)) test.ignored_properties.emplace_back(name);
  }
  return test;
}

}  // namespace

std::optional<std::vector<CtestTest>> read_ctest_listing(std::string_view output) {
  // The list comes last, and only its outermost braces are not indented.
  const std::size_t start = output.rfind("{\n  \"");
  const std::size_t end = output.find("\n}", start);
  if (end == std::string_view::npos) return std::nullopt;
  try {
    const auto listing = nlohmann::json::parse(output.substr(start, end + 2 - start));
    std::vector<CtestTest> tests;
    for (const auto& listed : listing.at("tests")) tests.push_back(read_ctest_test(listed));
    return tests;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace caseprof::suites
