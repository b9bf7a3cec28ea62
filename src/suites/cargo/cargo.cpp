// `cargo test` and `cargo bench`. cargo only builds; each executable is a suite of its own harness.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "suites/cargo/cargo_plan.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

bool is_cargo_subcommand(std::string_view word) { return word == "test" || word == "t" || word == "bench"; }

// Any other launcher would apply to the build alone.
std::optional<std::size_t> find_cargo_subcommand(const std::vector<std::string>& command,
                                                 bool /*is_chosen*/) {
  const auto names = [&command](std::size_t word, std::string_view program) {
    return word < command.size() && std::filesystem::path(command[word]).filename() == program;
  };
  std::size_t word = 0;
  if (names(word, "env")) {
    for (++word; word < command.size() && command[word].find('=') != std::string::npos &&
                 !command[word].starts_with('-');)
      ++word;
  }
  if (!names(word, "cargo")) return std::nullopt;
  for (const Argument& argument :
       split_arguments(std::span(command).subspan(++word), {"--config", "--color", "-Z", "-C"})) {
    if (argument.name.empty() && !argument.value.starts_with('+'))
      return is_cargo_subcommand(argument.value) ? std::optional(word) : std::nullopt;
    word += argument.words.size();
  }
  return std::nullopt;
}

// The target's name, with as much more as tells it from the others.
std::string name_among(const CargoRun& own, const std::vector<CargoRun>& all) {
  bool needs_package = false;
  bool needs_kind = false;
  for (const CargoRun& other : all) {
    if (other.target != own.target) continue;
    needs_package = needs_package || other.manifest != own.manifest;
    needs_kind =
        needs_kind || (other.manifest == own.manifest && other.kind != own.kind && own.kind != "lib");
  }
  return (needs_package ? own.manifest.parent_path().filename().string() + '/' : "") + own.target +
         (needs_kind ? " (" + own.kind + ')' : "");
}

class CargoSuite final : public Suite {
 public:
  explicit CargoSuite(Invocation invocation) : invocation_(std::move(invocation)) {
    if (!is_cargo_subcommand(invocation_.program())) {
      throw os::Error(
          fmt::format("--framework cargo is for `cargo test` and `cargo bench`, but the command starts with "
                      "{}. Give a launcher with --wrap.",
                      invocation_.program()));
    }
  }

  std::string_view framework() const override { return "cargo"; }
  bool lists_only_programs() const override { return true; }
  // Its own cases are the programs that have no known harness.
  bool is_plain_command() const override { return true; }

  void build(const RunCommand& run) override { plan_ = build_with_cargo(invocation_, run); }

  std::vector<Case> list(const RunCommand&) override {
    std::vector<Case> cases;
    std::map<std::string, int> seen;
    for (const CargoRun& each : plan_.runs) {
      const std::string name = name_among(each, plan_.runs);
      cases.push_back(
          {.id = {name, name, ++seen[name]}, .program = fmt::format("{} {}", each.source, subcommand())});
      runs_[cases.back().id] = &each;
    }
    return cases;
  }

  std::vector<std::string> omissions() const override {
    if (plan_.doctests == 0) return {};
    return {
        "Doctests are left out, since rustdoc builds each as it runs it. Run them with `cargo test --doc`."};
  }

  std::optional<os::Command> whole_program(const Case& selected) const override {
    return command_for(selected, {});
  }
  os::Command command_for(const Case& selected, const Attempt&) const override {
    return runs_.at(selected.id)->command;
  }
  os::Command rerun_command(const Case& selected) const override {
    return rerun_part(selected, command_for(selected, {}));
  }

  os::Command rerun_part(const Case& whole, const os::Command& part) const override {
    const CargoRun& target = *runs_.at(whole.id);
    os::Command command = invocation_.with_own_arguments({});
    std::vector<std::string>& words = command.arguments;
    for (const Argument& argument :
         split_arguments(invocation_.own_arguments(),
                         {"--features", "-F", "--profile", "--target", "--target-dir", "--config", "-Z"})) {
      if (argument.is_any_of({"--features", "-F", "--all-features", "--no-default-features", "--release",
                              "-r", "--profile", "--target", "--target-dir", "--config", "-Z", "--offline",
                              "--locked", "--frozen"}))
        std::ranges::copy(argument.words, std::back_inserter(words));
    }
    words.insert(words.end(), {"--manifest-path", target.manifest, "--" + target.kind});
    if (target.kind != "lib") words.push_back(target.target);
    words.emplace_back("--");
    std::ranges::remove_copy(std::span(part.arguments).subspan(1), std::back_inserter(words),
                             subcommand() == "bench" ? "--bench" : "");
    return command;
  }

  Verdict judge(const Case&, const Attempt&, os::Exit exit) const override { return verdict_of(exit); }

 private:
  std::string_view subcommand() const { return invocation_.program() == "bench" ? "bench" : "test"; }

  Invocation invocation_;
  CargoPlan plan_;
  std::map<results::CaseId, const CargoRun*> runs_;
};

}  // namespace

extern const Framework cargo_framework{
    .name = "cargo", .open = open_as<CargoSuite>, .find_in_command = find_cargo_subcommand};

}  // namespace caseprof::suites
