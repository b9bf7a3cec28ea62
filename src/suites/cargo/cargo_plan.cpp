#include "suites/cargo/cargo_plan.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

// Takes the place of each executable, and notes its folder, its words and its variables, with a NUL after
// each.
constexpr const char* noting_runner =
    R"({ printf '%s\0' "$PWD" "$#" "$@"; cat /proc/$$/environ; printf '\0'; } >>"$0")";

// An optimised profile has no debug information, without which an inlined function has no frame.
constexpr std::array<std::pair<const char*, const char*>, 4> naming_settings{
    {{"CARGO_PROFILE_BENCH_DEBUG", "1"},
     {"CARGO_PROFILE_RELEASE_DEBUG", "1"},
     {"CARGO_PROFILE_BENCH_STRIP", "false"},
     {"CARGO_PROFILE_RELEASE_STRIP", "false"}}};

os::Command planning_command(const Invocation& invocation, const std::filesystem::path& notes) {
  std::vector<std::string> arguments{
      "--message-format=json-render-diagnostics", "--color=never", "--config",
      "target.'cfg(all())'.runner=" +
          nlohmann::json::array({"/bin/sh", "-c", noting_runner, notes.string()}).dump()};
  bool has_separator = false;
  for (const Argument& argument :
       split_arguments(invocation.own_arguments(), {"--message-format", "--color"})) {
    if (argument.name == "--no-run" || argument.value == "--list")
      throw own_listing_error(argument.words.front());
    has_separator = has_separator || argument.name == "--";
    if (!argument.is_any_of({"--message-format", "--color"}))
      std::ranges::copy(argument.words, std::back_inserter(arguments));
  }
  if (!has_separator) arguments.emplace_back("--");
  arguments.emplace_back("--list");  // so that rustdoc runs no doctest
  os::Command command = invocation.with_own_arguments(arguments);
  for (const auto& [name, value] : naming_settings) {
    if (!invocation.variable(name)) command.environment[name] = value;
  }
  // Two checkouts would build the same file in a shared folder.
  if (const std::filesystem::path& checkout = invocation.directory(); !checkout.empty()) {
    for (const char* name : {"CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"})
      command.environment[name] = checkout / "target";
  }
  return command;
}

std::vector<os::Command> noted_commands(const std::string& notes, const Invocation& invocation) {
  std::vector<os::Command> commands;
  std::istringstream fields(notes);
  for (std::string folder, field; std::getline(fields, folder, '\0') && std::getline(fields, field, '\0');) {
    os::Command& command = commands.emplace_back(os::Command{.directory = folder});
    for (int left = std::stoi(field); left > 0 && std::getline(fields, field, '\0'); --left)
      command.arguments.push_back(field);
    std::erase(command.arguments, "--list");
    while (std::getline(fields, field, '\0') && !field.empty()) {
      const std::string name = field.substr(0, field.find('='));
      const std::string value = field.substr(std::min(name.size() + 1, field.size()));
      const bool is_ours =
          !invocation.variable(name) && std::ranges::any_of(naming_settings, [&name](const auto& setting) {
            return name == setting.first;
          });
      const char* inherited = std::getenv(name.c_str());
      if (!is_ours && (inherited == nullptr || value != inherited)) command.environment[name] = value;
    }
  }
  return commands;
}

CargoRun run_of_artifact(const nlohmann::json& artifact) {
  const nlohmann::json& target = artifact.at("target");
  const std::string kind = target.at("kind").at(0);
  const bool is_library = kind != "bin" && kind != "test" && kind != "bench" && kind != "example";
  return {target.at("name"), is_library ? "lib" : kind, artifact.at("manifest_path").get<std::string>(),
          target.at("src_path")};
}

}  // namespace

CargoPlan build_with_cargo(const Invocation& invocation, const RunCommand& run) {
  static const RE2 doctest(R"(.*\(line \d+\)(?: - .*)?: test)", RE2::Latin1);
  const process::TemporaryFolder scratch;
  const auto notes = scratch.path() / "runs";
  const auto output = scratch.path() / "output";
  const os::Exit exit = run(planning_command(invocation, notes), output);

  CargoPlan plan;
  std::map<std::filesystem::path, CargoRun> built;  // by executable
  std::string said;
  std::istringstream lines(os::read_file(output));
  for (std::string line; std::getline(lines, line);) {
    const auto message =
        line.starts_with("{\"reason\"") ? nlohmann::json::parse(line, nullptr, false) : nlohmann::json();
    if (!message.is_object()) {
      said += line + '\n';
      if (RE2::FullMatch(line, doctest)) ++plan.doctests;
    } else if (message.contains("executable") && message["executable"].is_string()) {
      built.try_emplace(message["executable"].get<std::string>(), run_of_artifact(message));
    }
  }
  if (!exit.succeeded()) {
    os::write_file(output, said);
    throw os::Error(
        fmt::format("cargo ended with {}. Its output ended:\n{}Run `{} --no-run` to see all of it.",
                    os::describe(exit), output_tail(output), "cargo " + invocation.program()));
  }
  for (os::Command& command : noted_commands(os::try_read_file(notes).value_or(""), invocation)) {
    const auto artifact = command.arguments.empty() ? built.end() : built.find(command.arguments.front());
    if (artifact == built.end()) {
      ++plan.doctests;  // which newer versions merge into a program that only rustdoc knows
    } else {
      plan.runs.emplace_back(artifact->second).command = std::move(command);
    }
  }
  if (plan.runs.empty() && RE2::PartialMatch(said, RE2("(?m)^ +Running ", RE2::Latin1))) {
    throw os::Error(
        "cargo is set to start tests with a runner of your own, so caseprof cannot learn how to start them. "
        "Remove "
        "that setting for this run, and give its command with --wrap.");
  }
  return plan;
}

}  // namespace caseprof::suites
