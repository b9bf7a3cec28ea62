#include "cli/history_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/case_options.hpp"
#include "cli/revision_builds.hpp"
#include "counting/valgrind.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "report/history_page.hpp"
#include "report/terminal.hpp"
#include "revisions/history_files.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::cli {
namespace {

using revisions::MeasuredCommit;

revisions::Series series_of(const HistoryOptions& options, const RevisionBuilds& from) {
  std::vector<std::string> words = from.program;
  words.front() = std::filesystem::path(words.front()).lexically_normal();
  std::string command = os::shell_line({words});
  for (const char* name : {"filter", "profile", "count", "heap-exact", "framework"}) {
    if (const auto given = options.given.find(name); given != options.given.end())
      command += fmt::format(" (--{} {})", name, given->second);
  }
  return {text::valid_utf8(command), counting::Valgrind::installed().counter_name()};
}

class Historian {
 public:
  Historian(const HistoryOptions& options, const Settings& settings, RevisionBuilds& from)
      : folder_(options.output),
        from_(from),
        series_(series_of(options, from)),
        run_(cases_to_compare(options, settings)),
        known_(revisions::open_history(folder_)) {
    run_.cases.pace = suites::Pace::brief;
    run_.cases.counted_iterations = [this](const results::CaseId& id) { return iterations_so_far(id); };
  }

  const std::vector<MeasuredCommit>& known() const { return known_; }
  const revisions::Series& series() const { return series_; }

  // Returns how many it added.
  std::size_t add(const std::vector<revisions::Commit>& commits) {
    const std::size_t before = known_.size();
    std::vector<MeasuredCommit> skipped;
    for (const revisions::Commit& commit : commits) {
      if (commit.is_working_tree() ||
          has([&](const MeasuredCommit& each) { return each.commit.hash == commit.hash; }))
        continue;
      MeasuredCommit measured = measure(commit);
      if (os::interrupt_latch().is_set()) break;
      if (measured.skipped.empty()) {
        store(std::move(measured));
      } else {
        skipped.push_back(std::move(measured));
      }
    }
    // If no commit ever worked, the command or the machine is at fault, and nothing is to be remembered.
    if (!skipped.empty() && !has([](const MeasuredCommit& each) { return each.skipped.empty(); }))
      throw os::Error("no commit could be measured. " + first_failure_);
    for (MeasuredCommit& each : skipped) store(std::move(each));
    return known_.size() - before;
  }

 private:
  bool has(const std::function<bool(const MeasuredCommit&)>& is_wanted) const {
    return std::ranges::any_of(
        known_, [&](const MeasuredCommit& each) { return each.series == series_ && is_wanted(each); });
  }

  void store(MeasuredCommit measured) {
    revisions::store_in_history(folder_, measured);
    known_.push_back(std::move(measured));
  }

  // Loops of one length weigh their first iteration alike.
  std::int64_t iterations_so_far(const results::CaseId& id) const {
    const std::string name = compare::lasting_name(id.name);
    for (const MeasuredCommit& commit : known_) {
      const auto found = std::ranges::find(commit.cases, name,
                                           [](const revisions::MeasuredCase& each) { return each.id.name; });
      if (commit.series == series_ && found != commit.cases.end() && found->counted_iterations > 0)
        return found->counted_iterations;
    }
    return 0;
  }

  MeasuredCommit measure(const revisions::Commit& commit) {
    MeasuredCommit measured{series_, commit};
    std::optional<runner::Run> run;
    try {
      const runner::Build build = from_.builds.of(commit);
      measured.compilers = revisions::compilers_of(build.command.front());
      run_.cases.directory = build.directory;
      run.emplace(std::vector<std::vector<std::string>>{build.command}, run_);
    } catch (const os::Interrupted&) {
      return measured;
    } catch (const os::Error& error) {
      const auto* failure = dynamic_cast<const revisions::DoesNotBuild*>(&error);
      measured.skipped =
          failure != nullptr ? "it does not build, as " + failure->reason : "its cases cannot be listed";
      if (first_failure_.empty()) first_failure_ = error.what();
      report::Terminal(STDERR_FILENO).warn(fmt::format("Skipped {}: {}.", commit.title(), measured.skipped));
      return measured;
    }
    run->check_profilers();
    const process::TemporaryFolder scratch;
    auto results = results::ResultFolder::open_for_writing(scratch.path());
    results.begin_run({from_.program});
    const auto ignore = [](const auto&) {};
    run->execute(results, {ignore, ignore, ignore});
    measured.cases = revisions::measured_cases(
        results, [this](const std::string& path) { return from_.builds.in_repository(path); });
    return measured;
  }

  std::filesystem::path folder_;
  RevisionBuilds& from_;
  revisions::Series series_;
  runner::RunOptions run_;
  std::vector<MeasuredCommit> known_;
  std::string first_failure_;
};

}  // namespace

int history_command(const Settings& settings, const CommandLine& line) {
  auto options = read_options<HistoryOptions>(settings, for_history);
  // The variable and caseprof.toml name a result folder.
  if (!line.flags.contains("output")) options.output = "caseprof-history";
  count_allocations_by_default(options.given, options);
  RevisionBuilds from(options, line);
  const std::vector<revisions::Commit> commits = from.repository.commits_of(from.range);
  Historian historian(options, settings, from);
  const std::size_t added = historian.add(commits);

  const std::vector<revisions::Timeline> timelines =
      revisions::timelines_of(historian.known(), options.threshold);
  const std::filesystem::path page = std::filesystem::absolute(options.output) / "index.html";
  os::write_file_atomically(page, report::history_page(timelines, options.threshold));
  const report::Terminal terminal(STDOUT_FILENO);
  for (const revisions::Timeline& timeline : timelines) {
    if (timeline.series != historian.series()) continue;
    if (!timeline.steps.empty()) terminal.write(text::table_text(report::steps_table(timeline)) + '\n');
    terminal.write(fmt::format("{}, {} of them new: {}\n",
                               text::counted(std::ssize(timeline.commits), "commit"), added,
                               text::counted(std::ssize(timeline.steps), "step")));
  }
  terminal.write(fmt::format("Open {}\n", text::printable(page.string())));
  return os::interrupt_latch().is_set() ? was_interrupted : all_passed;
}

}  // namespace caseprof::cli
