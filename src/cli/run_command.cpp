#include "cli/run_command.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "cli/budget_config.hpp"
#include "cli/case_options.hpp"
#include "os/error.hpp"
#include "os/interrupt.hpp"
#include "report/index_page.hpp"
#include "report/run_printer.hpp"
#include "results/kept_folders.hpp"
#include "text/quantity.hpp"

namespace caseprof::cli {
namespace {

// A command on the line outranks the suites of a variable or of caseprof.toml.
std::vector<std::vector<std::string>> commands_to_run(const RunOptions& options, const CommandLine& line) {
  if (line.operands.empty() && options.suites.empty())
    throw os::Error("there is nothing to run. Name a test program, as in `caseprof run ./my_tests`.");
  if (line.operands.empty()) return runner::commands_of_suites(options.suites);
  if (line.flags.contains("suites")) {
    throw os::Error(fmt::format(
        "--suites takes paths only, but '{}' follows `--`. To give a program arguments, run it by itself.",
        line.operands.front()));
  }
  return {line.operands};
}

}  // namespace

int run_command(const Settings& settings, const CommandLine& line) {
  return run_cases(settings, line, std::nullopt);
}

int run_cases(const Settings& settings, const CommandLine& line,
              const std::optional<runner::session::Guest>& guest) {
  const auto options = read_options<RunOptions>(settings, for_run);
  const auto commands = commands_to_run(options, line);
  const os::Latch& interrupt = os::interrupt_latch();
  runner::RunOptions run_options = cases_to_run(options, settings);
  run_options.jobs = options.jobs;
  run_options.rounds = options.rounds;
  // One case whose end another tool waits for has nothing to share a process with.
  run_options.one_process = options.one_process && !options.list && !options.is_for_one_case();
  if (run_options.one_process && (options.min_time.count() > 0 || options.separate_passes)) {
    throw os::Error(
        fmt::format("--one-process runs each case once, but {} needs to run it again. Leave one of them out.",
                    options.separate_passes ? "--separate-passes" : "--min-time"));
  }
  run_options.cases.caller = options;
  run_options.guest = guest;
  if (options.list) run_options.cases.choice.profilers.clear();
  if (options.list) run_options.sessions = runner::Sessions::listed_first;
  std::vector<compare::Budget>& budgets = run_options.cases.budgets;
  if (!options.no_budgets) budgets = read_budgets();
  const bool skips_budgets = !budgets.empty() && run_options.cases.choice.profilers.empty();
  if (skips_budgets) budgets.clear();
  runner::Run run(commands, std::move(run_options));
  const bool names_suites = run.selection().has_several_suites;
  if (options.list) {
    for (const runner::SelectedCase& listed : run.cases())
      std::puts(((names_suites ? listed.id.suite + "\t" : "") + listed.id.name).c_str());
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      // A reader such as `head` may leave once it has seen enough.
      if (errno != EPIPE)
        throw os::Error(fmt::format("cannot write the list of cases: {}.", os::describe_errno(errno)));
    }
    return all_passed;
  }

  run.check_profilers();
  auto folder = results::ResultFolder::open_for_writing(options.output);
  folder.begin_run({line.operands.empty() ? options.suites : line.operands, options.given},
                   options.name ? results::RunRole::joins : results::RunRole::leads);
  report::RunPrinter printer(folder.path(), run.cases().size());
  if (names_suites) printer.show_suites();
  if (guest) printer.hide_cases();
  for (const runner::SelectedCase& listed : run.cases()) printer.expect(listed.id);
  if (skips_budgets) printer.warn("With -p none, the budgets in caseprof.toml are not checked.");
  for (const std::string& warning : run.idle_budgets()) printer.warn(warning);
  runner::Run::Result result;
  report::EarlyDetails details;
  const auto finish = [&] {
    for (const std::string& note : run.notes()) printer.note(note);
    if (result.removed_cases > 0) {
      printer.note(fmt::format("Removed the earlier results of {} no longer listed.",
                               text::counted(static_cast<std::int64_t>(result.removed_cases), "case")));
    }
    if (const auto kept = results::kept_folder_path(folder, folder.started()); results::holds_cases(kept)) {
      if (!options.no_index) report::write_index(results::ResultFolder::open_for_writing(kept));
      printer.note(
          fmt::format("Rounds that were cut short replace no earlier result. They are in {}", kept.string()));
    }
    if (guest && !printer.has_cases()) return;
    printer.finish(options.no_index ? std::filesystem::path() : report::write_index_with(folder, details));
  };
  runner::Progress progress{[&](const results::CaseId& id) { printer.case_started(id); },
                            [&](const results::StoredCase& stored) { printer.case_finished(stored); },
                            [&](const results::CaseId& id) { printer.earlier_result_kept(id); },
                            [&](const std::vector<results::CaseId>& ids) { printer.add_cases(ids); },
                            [&](const results::CaseId& id) { printer.remove_case(id); }};
  if (!options.no_index && !options.rounds)
    progress.has_time_for = [&](const results::StoredCase& stored) {
      details.prepare(folder.path(), stored);
    };
  std::atomic<bool> is_over_budget = false;
  progress.over_budget = [&](const results::CaseRecord& record) {
    is_over_budget = true;
    if (guest) printer.note(record.id.name + ": " + record.reason);
  };
  try {
    result = run.execute(folder, progress);
  } catch (const std::exception&) {
    // A session refuses its filter only once it has begun.
    if (!printer.has_cases() && std::ranges::any_of(run.cases(), [](const runner::SelectedCase& each) {
          return each.suite->is_session();
        }))
      throw;
    try {
      finish();
    } catch (const std::exception&) {
      // Most likely the same full disk. The first error is the one to report.
    }
    throw;
  }
  for (const std::string& warning : run.idle_budgets()) {
    if (!guest) printer.warn(warning);
  }
  finish();
  if (interrupt.is_set()) return was_interrupted;
  // A guest knows its own tests' verdicts.
  if (guest) return is_over_budget ? some_failed : all_passed;
  return result.none_failed ? all_passed : some_failed;
}

}  // namespace caseprof::cli
