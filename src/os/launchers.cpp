#include "os/launchers.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace caseprof::os {

enum class LauncherOperands : std::uint8_t {
  program,      // the first ends the launcher's own words, unless it may be the value of an option
  assignments,  // until one is not
  variables,    // each that is an assignment
  scripts,      // each is for a shell
  anything,     // the launcher's options may follow them
};

// The texts are lists, in which a final * stands for any ending.
struct KnownLauncher {
  std::string_view names;
  LauncherOperands operands = LauncherOperands::program;
  std::string_view subcommands;
  // Options, by what follows them.
  std::string_view assignment;      // NAME=VALUE
  std::string_view modification;    // NAME=OPERATION:VALUE
  std::string_view name_and_value;  // as two words
  std::string_view words;
  std::string_view other;
};

namespace {

constexpr std::array known_launchers{
    // Also `cmake -E env`.
    KnownLauncher{.names = "env genv cross-env",
                  .operands = LauncherOperands::assignments,
                  .modification = "--modify",
                  .words = "-S --split-string",
                  .other = "-u --unset -C --chdir -a --argv0"},
    KnownLauncher{.names = "sudo",
                  .operands = LauncherOperands::assignments,
                  .other =
                      "-u --user -g --group -p --prompt -C --close-from -D --chdir -R --chroot -r --role "
                      "-t --type -T --command-timeout -h --host"},
    KnownLauncher{.names = "docker podman nerdctl docker-compose podman-compose",
                  .subcommands = "run exec create compose container",
                  .assignment = "-e",
                  .other = "-v -w -u -p -l -h"},
    KnownLauncher{.names = "strace systemd-run qemu-*", .assignment = "-E"},
    KnownLauncher{.names = "mpirun* mpiexec* orterun",
                  .operands = LauncherOperands::anything,
                  .assignment = "-x",
                  .name_and_value = "-env -genv"},
    KnownLauncher{.names = "srun sbatch", .assignment = "--export"},
    KnownLauncher{.names = "bwrap", .operands = LauncherOperands::anything, .name_and_value = "--setenv"},
    KnownLauncher{.names = "ssh", .operands = LauncherOperands::scripts, .other = "-o -i -p -l -F -J -L -R"},
    KnownLauncher{.names = "make gmake", .operands = LauncherOperands::variables},
    KnownLauncher{.names = "hyperfine", .operands = LauncherOperands::scripts},
};

// Once one is named, the next of these options announces a script, whatever other launcher is at work.
constexpr std::string_view script_runners =
    "sh bash dash ash zsh ksh mksh fish su runuser sg flock script nix-shell";
constexpr std::string_view script_options = "-c --command --run";

// Whatever program has them.
constexpr std::string_view assigning_options =
    "--env --setenv --set-env --environment --test_env --action_env";

bool is_listed(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(' '));
    if (item.ends_with('*') ? word.starts_with(item.substr(0, item.size() - 1)) : word == item) return true;
    list.remove_prefix(std::min(item.size() + 1, list.size()));
  }
  return false;
}

const KnownLauncher* launcher_named(std::string_view name) {
  const auto* found = std::ranges::find_if(
      known_launchers, [name](const KnownLauncher& known) { return is_listed(known.names, name); });
  return found == known_launchers.end() ? nullptr : found;
}

}  // namespace

WordRole role_of_assignment(std::string_view word, std::size_t start) {
  const std::size_t equals = word.find('=', start);
  if (equals == std::string_view::npos || equals == start) return {};
  return {WordRole::Kind::value, equals + 1, std::string(word.substr(start, equals - start))};
}

WordRole LauncherTracker::next(std::string_view word) {
  const bool is_option = word.starts_with('-');
  const bool follows_option = std::exchange(follows_option_, false);
  // A shell's options may stand between -c and the script.
  if (expected_ == Expect::script && is_option) return {};
  if (expected_ != Expect::anything && !(expected_ == Expect::assignment && is_option))
    return take(std::exchange(expected_, Expect::anything), word, 0);
  expected_ = Expect::anything;
  return is_option ? take_option(word) : take_operand(word, follows_option);
}

WordRole LauncherTracker::take(Expect expected, std::string_view word, std::size_t start) {
  switch (expected) {
    case Expect::assignment:
      return role_of_assignment(word, start);
    case Expect::modification: {
      WordRole role = role_of_assignment(word, start);
      if (const std::size_t colon = word.find(':', role.start); colon != std::string_view::npos)
        role.start = colon + 1;
      return role;
    }
    case Expect::name:
      if (word.find('=', start) != std::string_view::npos) return role_of_assignment(word, start);
      name_ = word.substr(start);
      expected_ = Expect::value;
      return {};
    case Expect::value:
      return {WordRole::Kind::value, start, name_};
    case Expect::script:
      awaits_script_ = false;
      return {WordRole::Kind::script, start};
    case Expect::words:
      return {WordRole::Kind::more_words, start};
    default:
      return {};
  }
}

LauncherTracker::Expect LauncherTracker::expected_after(std::string_view option) const {
  if (awaits_script_ && is_listed(script_options, option)) return Expect::script;
  for (std::size_t index = active_.size(); index-- > 0;) {
    const KnownLauncher* launcher = active_[index].launcher;
    for (const auto& [options, expected] : {std::pair{launcher->assignment, Expect::assignment},
                                            {launcher->modification, Expect::modification},
                                            {launcher->name_and_value, Expect::name},
                                            {launcher->words, Expect::words},
                                            {launcher->other, Expect::other}}) {
      if (is_listed(options, option)) return expected;
    }
  }
  return is_listed(assigning_options, option) ? Expect::assignment : Expect::anything;
}

WordRole LauncherTracker::take_option(std::string_view word) {
  std::size_t end = std::min(word.find('='), word.size());
  Expect expected = expected_after(word.substr(0, end));
  // In `strace -f sh -ec`, the options are the shell's.
  if (awaits_script_ && expected == Expect::anything && word.size() == end && !word.starts_with("--") &&
      word.find('c') != std::string_view::npos)
    expected = Expect::script;
  // Short options may share a word, with each other and with the last one's value.
  for (std::size_t at = 1; expected == Expect::anything && at < end && !word.starts_with("--"); ++at) {
    expected = expected_after(std::string{'-', word[at]});
    if (expected != Expect::anything) end = at + 1;
  }
  if (end < word.size()) return take(expected, word, word[end] == '=' ? end + 1 : end);
  expected_ = expected;
  follows_option_ = expected == Expect::anything;
  return {};
}

WordRole LauncherTracker::take_operand(std::string_view word, bool follows_option) {
  const bool has_equals = word.find('=') != std::string_view::npos;
  const bool has_blank = word.find_first_of(" \t\n") != std::string_view::npos;
  for (auto active = active_.rbegin(); has_equals && active != active_.rend(); ++active) {
    const LauncherOperands operands = active->launcher->operands;
    if (operands == LauncherOperands::assignments || operands == LauncherOperands::variables)
      return role_of_assignment(word);
    if (operands != LauncherOperands::scripts) continue;
    if (has_blank) return {WordRole::Kind::script};
    if (active->operands <= 1) return role_of_assignment(word);  // as in `ssh HOST a=b ./t`
  }
  for (Active& active : active_) ++active.operands;
  std::erase_if(active_, [&](const Active& active) {
    const KnownLauncher& launcher = *active.launcher;
    return launcher.operands == LauncherOperands::assignments ||
           (launcher.operands == LauncherOperands::program && !follows_option &&
            !is_listed(launcher.subcommands, word));
  });
  const std::string_view name = word.substr(word.rfind('/') + 1);
  if (is_listed(script_runners, name)) awaits_script_ = true;
  if (const KnownLauncher* named = launcher_named(name)) {
    std::erase_if(active_, [named](const Active& active) { return active.launcher == named; });
    active_.push_back({named});
  }
  return {};
}

}  // namespace caseprof::os
