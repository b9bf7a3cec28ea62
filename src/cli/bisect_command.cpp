#include "cli/bisect_command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/findings.hpp"
#include "cli/revision_builds.hpp"
#include "os/interrupt.hpp"
#include "report/culprits_text.hpp"
#include "revisions/changed_lines.hpp"
#include "text/safe_text.hpp"

namespace caseprof::cli {
namespace {

using revisions::Symptom;

// A section's row is named after its case.
bool is_about(const Symptom& symptom, const std::string& case_name) {
  const std::string name = compare::lasting_name(symptom.id.name);
  const std::string wanted = compare::lasting_name(case_name);
  return name == wanted || name.starts_with(wanted + " > ");
}

// Only the cases that regressed, and only what shows their regressions.
CompareOptions options_for_steps(CompareOptions options, const std::vector<Symptom>& symptoms) {
  options.is_wanted = [&symptoms](const std::string& name) {
    return std::ranges::any_of(symptoms, [&](const Symptom& symptom) { return is_about(symptom, name); });
  };
  options.may_be_counted = [&symptoms](const std::string& name) {
    return std::ranges::any_of(symptoms, [&](const Symptom& symptom) {
      return is_about(symptom, name) && symptom.is_repeatable && !symptom.metric.empty();
    });
  };
  if (std::ranges::all_of(symptoms, &Symptom::is_repeatable)) options.needs_one_round = true;
  return options;
}

class Bisector {
 public:
  Bisector(const CompareOptions& options, const Settings& settings, RevisionBuilds& from,
           std::vector<revisions::Commit> commits, const compare::Comparison& ends)
      : settings_(settings),
        from_(from),
        commits_(std::move(commits)),
        symptoms_(revisions::symptoms_of(ends)),
        options_(options_for_steps(options, symptoms_)) {
    compared_[{0, commits_.size() - 1}] = ends;
  }

  // After an interrupt, what was found until then.
  report::Bisection run() && {
    try {
      revisions::bisect(
          symptoms_, commits_.size(), options_.threshold,
          [this](std::size_t good, std::size_t other) { return compare(good, other); },
          [this](revisions::Culprit culprit) { blame(std::move(culprit)); });
    } catch (const os::Interrupted&) {
      report::Terminal(STDERR_FILENO).warn("caseprof was interrupted, so some regressions have no commit.");
    }
    return std::move(found_);
  }

 private:
  const compare::Comparison* compare(std::size_t good, std::size_t other) {
    const auto [entry, is_new] = compared_.try_emplace({good, other});
    try {
      if (is_new) {
        const process::TemporaryFolder scratch;
        options_.output = scratch.path();
        entry->second =
            compare_commits(options_, settings_, from_.builds, {commits_[good], commits_[other]}).comparison;
      }
    } catch (const revisions::DoesNotBuild& failure) {
      skip(commits_[other], "it does not build, as " + failure.reason);
    } catch (const os::Error& error) {
      const std::string_view reason = error.what();
      skip(commits_[other], std::string(reason.substr(0, reason.find(". "))));
    }
    if (os::interrupt_latch().is_set()) throw os::Interrupted();
    return entry->second ? &*entry->second : nullptr;
  }

  void skip(const revisions::Commit& commit, std::string reason) {
    if (std::ranges::none_of(found_.skipped,
                             [&](const auto& known) { return known.first.hash == commit.hash; }))
      found_.skipped.emplace_back(commit, std::move(reason));
  }

  void blame(revisions::Culprit culprit) {
    const revisions::Commit& commit = commits_[culprit.first_bad];
    const auto name_of = [](const std::optional<compare::Cause>& cause) { return cause ? cause->name : ""; };
    auto known = std::ranges::find_if(found_.blames, [&](const report::Blame& each) {
      return each.commit.hash == commit.hash && each.doubtful.size() == culprit.doubtful.size() &&
             name_of(each.cause) == name_of(culprit.cause);
    });
    if (known == found_.blames.end()) {
      report::Blame added{commit, {}, culprit.cause};
      for (const std::size_t place : culprit.doubtful) added.doubtful.push_back(commits_[place]);
      revisions::Commit whole_stretch = commit;
      if (!added.doubtful.empty()) whole_stretch.parent = added.doubtful.front().parent;
      added.changed_lines = changed_lines(from_.repository, whole_stretch, culprit.cause);
      known = found_.blames.insert(known, std::move(added));
    }
    known->culprits.push_back(std::move(culprit));
  }

  const Settings& settings_;
  RevisionBuilds& from_;
  std::vector<revisions::Commit> commits_;
  std::vector<Symptom> symptoms_;
  CompareOptions options_;
  std::map<std::pair<std::size_t, std::size_t>, std::optional<compare::Comparison>> compared_;
  report::Bisection found_;
};

}  // namespace

int bisect_command(const Settings& settings, const CommandLine& line) {
  auto options = read_options<CompareOptions>(settings, for_bisect);
  count_allocations_by_default(options.given, options);
  require_findings_folders(options);
  RevisionBuilds from(options, line);
  std::vector<revisions::Commit> commits = from.repository.commits_of(from.range);
  if (commits.size() < 2) throw os::Error("both ends of --revisions are one commit. Write GOOD..BAD.");

  Compared ends = compare_commits(options, settings, from.builds, from.range);
  const report::Terminal terminal = terminal_for(options);
  const std::filesystem::path page = show_comparison(ends, terminal);
  const ExitStatus status = status_of(ends.comparison, options.fail_on);
  if (status == was_interrupted) return status;

  const report::Bisection found =
      Bisector(options, settings, from, std::move(commits), ends.comparison).run();
  terminal.write(report::bisection_for_terminal(found));
  if (ends.comparison.has_undecided()) terminal.write("\nThe undecided cases are not bisected.\n");
  if (status == all_passed && !ends.comparison.has_undecided())
    terminal.write("\nNothing regressed between the two ends.\n");
  if (options.json) deliver(*options.json, report::bisection_as_json(found));
  terminal.write(fmt::format("\nThe two ends are compared in {}\n", text::printable(page.string())));
  return os::interrupt_latch().is_set() ? was_interrupted : status;
}

}  // namespace caseprof::cli
