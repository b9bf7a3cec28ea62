#include "runner/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "os/error.hpp"
#include "runner/name_filter.hpp"
#include "runner/nested_programs.hpp"
#include "runner/program_identity.hpp"

namespace caseprof::runner {
namespace {

using Indices = std::vector<std::size_t>;

std::filesystem::path whole_path(const std::string& path) {
  const auto whole = std::filesystem::absolute(path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

// The shortest end of each path that no other has: "tests", or "debug/tests" beside "release/tests".
std::vector<std::string> distinct_names(const std::vector<std::vector<std::string>>& commands) {
  std::vector<std::string> paths;
  std::map<std::string, int> paths_ending_in;
  for (const auto& command : commands) {
    const std::string& path = paths.emplace_back(whole_path(command.front()));
    for (std::size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1))
      ++paths_ending_in[path.substr(slash + 1)];
  }
  for (std::string& path : paths) {
    std::size_t slash = path.rfind('/');
    while (slash > 0 && paths_ending_in[path.substr(slash + 1)] > 1) slash = path.rfind('/', slash - 1);
    path.erase(0, slash + 1);
  }
  return paths;
}

// The chosen cases, and those that set up and clean up whatever any of them needs.
std::set<std::size_t> with_fixtures(const std::vector<SelectedCase>& cases, Indices chosen) {
  std::map<std::pair<const suites::Suite*, std::string>, Indices> members;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const suites::Constraints& constraints = cases[index].listed.constraints;
    for (const auto* fixtures : {&constraints.sets_up, &constraints.cleans_up}) {
      for (const std::string& fixture : *fixtures) members[{cases[index].suite, fixture}].push_back(index);
    }
  }
  for (std::size_t next = 0; next < chosen.size(); ++next) {
    const SelectedCase& needing = cases[chosen[next]];
    for (const std::string& fixture : needing.listed.constraints.needs) {
      if (const auto added = members.extract({needing.suite, fixture}))
        chosen.insert(chosen.end(), added.mapped().begin(), added.mapped().end());
    }
  }
  return {chosen.begin(), chosen.end()};
}

// Dealt out in the order of their ids, which no machine or listing changes.
Indices part_for(Shard shard, const std::vector<SelectedCase>& cases, Indices chosen) {
  const auto is_fixture = [&](std::size_t index) { return cases[index].listed.constraints.is_fixture(); };
  Indices plain = chosen;
  std::erase_if(plain, is_fixture);
  // These go wherever they are needed. Alone, a set-up would never be cleaned up.
  const std::set<std::size_t> needed = with_fixtures(cases, plain);
  std::erase_if(chosen, [&](std::size_t index) { return is_fixture(index) && needed.contains(index); });

  std::ranges::sort(chosen,
                    [&](std::size_t left, std::size_t right) { return cases[left].id < cases[right].id; });
  Indices part;
  for (std::size_t rank = shard.number - 1; rank < chosen.size(); rank += shard.count)
    part.push_back(chosen[rank]);
  return part;
}

Indices matching_cases(const std::vector<SelectedCase>& all, const SelectionOptions& options) {
  const auto matches = name_filter(options.filter.value_or(""));
  Indices chosen;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (matches(all[index].id.name)) chosen.push_back(index);
  }
  return chosen;
}

Selection list_command(std::unique_ptr<suites::Suite> opened, const std::vector<std::string>& command,
                       const SelectionOptions& options, const Lister& lister, Sessions sessions) {
  Selection all;
  suites::Suite& suite = *all.suites.emplace_back(std::move(opened));
  suite.build(lister.build);
  std::optional<std::chrono::nanoseconds> listing_time;
  const auto timed_run = [&](const os::Command& listing, const std::filesystem::path& output_file) {
    const auto start = std::chrono::steady_clock::now();
    const os::Exit exit = lister.run(listing, output_file);
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
    listing_time = std::min(listing_time.value_or(time), time);
    return exit;
  };
  suites::SessionListing listing = !suite.is_session() ? suites::SessionListing{suite.list(timed_run)}
                                   : sessions == Sessions::listed_first
                                       ? suite.list_session(lister.run)
                                       : suites::SessionListing{{shared_case_of(suite, options.shard)}};
  all.sources = std::move(listing.sources);
  all.omissions = suite.omissions();
  all.is_complete = !suite.is_filtered() && !listing.is_filtered;
  const std::string program = suite.is_session() || listing.cases.empty()
                                  ? listing.program
                                  : program_of(command, listing.cases.front().id.suite);
  for (const suites::Case& listed : listing.cases)
    all.cases.push_back({&suite.suite_of(listed), listed, listed.id,
                         listed.program.empty() ? program : listed.program,
                         listing_time.value_or(std::chrono::nanoseconds())});
  if (options.splits_programs || suite.lists_only_programs()) open_programs(all, lister.run);
  if (all.cases.empty()) {
    throw os::Error(fmt::format("{} lists no cases. {}", command.front(),
                                !all.omissions.empty() ? all.omissions.front()
                                : all.is_complete
                                    ? "To profile it as one case, use --framework command."
                                    : "The filter in its own arguments or variables matches nothing."));
  }
  return all;
}

Selection list_cases(const std::vector<std::vector<std::string>>& commands, const SelectionOptions& options,
                     const capture::Caller& caller, const Lister& lister, Sessions sessions) {
  std::vector<std::unique_ptr<suites::Suite>> opened;
  for (const auto& command : commands) {
    opened.push_back(suites::open_suite(command, options.framework, lister.directory));
    if (opened.back()->is_session() && caller.is_for_one_case())
      opened.back() = suites::open_suite(command, "command");
  }
  std::vector<Selection> parts;
  std::map<std::string, std::set<std::size_t>> commands_by_suite;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    parts.push_back(list_command(std::move(opened[index]), commands[index], options, lister, sessions));
    for (const SelectedCase& listed : parts.back().cases) commands_by_suite[listed.id.suite].insert(index);
  }
  const auto names = commands.size() > 1 ? distinct_names(commands) : std::vector<std::string>();
  Selection all{.has_several_suites = commands_by_suite.size() > 1 || commands.size() > 1};
  for (std::size_t index = 0; index < parts.size(); ++index) {
    Selection& part = parts[index];
    for (SelectedCase& listed : part.cases) {
      const bool is_nested = listed.listed.rerun.has_value();
      if (commands_by_suite.at(listed.id.suite).size() > 1)
        listed.id.suite = names[index] + (is_nested ? '/' + listed.id.suite : "");
      all.cases.push_back(std::move(listed));
    }
    std::ranges::move(part.suites, std::back_inserter(all.suites));
    std::ranges::move(part.sources, std::back_inserter(all.sources));
    std::ranges::move(part.omissions, std::back_inserter(all.omissions));
    all.is_complete = all.is_complete && part.is_complete;
  }
  return all;
}

}  // namespace

std::vector<results::Renewal> Selection::renewals() const {
  std::vector<results::Renewal> found;
  for (const SelectedCase& selected : cases) {
    if (selected.suite->is_session() && selected.program.empty()) continue;  // it has not been listed
    auto own = std::ranges::find(found, selected.id.suite, &results::Renewal::suite);
    if (own == found.end())
      own = found.insert(own,
                         {.suite = selected.id.suite, .program = selected.program, .is_whole = is_complete});
    own->frameworks.emplace(selected.suite->framework());
    own->cases.insert(selected.id);
  }
  return found;
}

std::set<std::size_t> choose_cases(const std::vector<SelectedCase>& all, const SelectionOptions& options) {
  Indices chosen = matching_cases(all, options);
  if (chosen.empty()) {
    throw os::Error(fmt::format(
        "the filter '{}' matches none of the {} cases, which have names like {}. See them all with --list.",
        options.filter.value_or(""), all.size(), all.front().id.name));
  }
  return with_fixtures(all,
                       options.shard ? part_for(*options.shard, all, std::move(chosen)) : std::move(chosen));
}

suites::Case shared_case_of(const suites::Suite& suite, const std::optional<Shard>& shard) {
  const bool is_part = shard && shard->count > 1;
  return {{std::string(suite.framework()),
           is_part ? fmt::format("[session {}/{}]", shard->number, shard->count) : "[session]"}};
}

Selection select_cases(const std::vector<std::vector<std::string>>& commands, const SelectionOptions& options,
                       const capture::Caller& caller, const Lister& lister, Sessions sessions) {
  if (caller.suite && commands.size() > 1)
    throw os::Error("--suite names one suite, but --suites gives several. Leave it out.");
  name_filter(options.filter.value_or(""));  // a bad one is refused before anything runs
  Selection selection = list_cases(commands, options, caller, lister, sessions);
  if (caller.suite && selection.has_several_suites)
    throw os::Error("--suite names one suite, but the command runs several programs. Leave it out.");
  if (options.filter || options.shard || caller.name) selection.is_complete = false;
  const auto keep = [&](SelectedCase& selected) {
    selected.id = caller.identify(selected.id);
    if (caller.name) selected.program.clear();
    selection.cases.push_back(std::move(selected));
  };
  std::vector<SelectedCase> all;
  for (SelectedCase& listed : std::exchange(selection.cases, {})) {
    if (listed.suite->is_session() && sessions == Sessions::run_once) {
      keep(listed);
    } else {
      all.push_back(std::move(listed));
    }
  }
  const Indices matching = matching_cases(all, options);
  if (matching.empty() && !selection.cases.empty()) return selection;
  if (const std::size_t count = with_fixtures(all, matching).size(); count > 1 && caller.is_for_one_case()) {
    throw os::Error(fmt::format(
        "--name, --verdict-file and --pid-file are for one case, but there are {}. Choose one with "
        "--filter, or run them as one with --framework command.",
        count));
  }
  for (const std::size_t index : choose_cases(all, options)) keep(all[index]);
  return selection;
}

std::vector<std::vector<std::string>> commands_of_suites(const std::vector<std::string>& paths) {
  std::vector<std::vector<std::string>> commands;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    // Without a slash it would be looked up in PATH.
    if (seen.insert(whole_path(path)).second)
      commands.push_back({path.find('/') == std::string::npos ? "./" + path : path});
  }
  return commands;
}

}  // namespace caseprof::runner
