#include "cli/profile_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/main_thread.hpp"
#include "analysis/own_code.hpp"
#include "analysis/sum.hpp"
#include "analysis/surplus.hpp"
#include "cli/values.hpp"
#include "os/error.hpp"
#include "profile/difference.hpp"
#include "report/phrases.hpp"
#include "report/terminal.hpp"
#include "results/profile_file.hpp"
#include "results/result_folder.hpp"
#include "runner/name_filter.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::cli {
namespace {

std::string choose_profiler(const std::string& path, const std::vector<results::StoredCase>& cases,
                            const InputChoice& choice) {
  std::vector<std::string> stored;
  for (const results::StoredCase& each : cases) {
    for (const results::ProfileSummary& summary : each.record.profiles) {
      if (summary.has_stacks() && std::ranges::count(stored, summary.profiler) == 0)
        stored.push_back(summary.profiler);
    }
  }
  const std::vector<std::string> wanted = choice.profilers.value_or(stored);
  if (const auto found = std::ranges::find_first_of(wanted, stored); found != wanted.end()) return *found;
  if (cases.empty())
    throw os::Error(fmt::format("{} has no case{}.", path, choice.filter ? " that matches the filter" : ""));
  if (stored.empty())
    throw os::Error(fmt::format(
        "{} has no profile with stacks. Record one with a profiler that has them, as the default does.",
        path));
  throw os::Error(fmt::format("{} has no stacks of {}, only of {}. Choose one with -p.", path,
                              join(wanted, " or "), join(stored, " and ")));
}

results::Notices notices_behind(const results::ProfileSummary& summary, const results::CaseRecord& record) {
  results::Notices notices = record.notices;
  add_notices(notices, summary.notices);
  return notices;
}

ProfileInput sum_of_cases(const std::string& path, const InputChoice& choice, Threads threads) {
  results::FolderContent content = results::ResultFolder::read_case_or_all(path);
  const auto left_out = choice.filter ? std::vector<std::string>() : content.drop_earlier_suites();
  const auto is_chosen = runner::name_filter(choice.filter.value_or(""));
  std::erase_if(content.cases, [&](const results::StoredCase& stored) {
    return !is_chosen(stored.record.id.name) || stored.record.status == results::Status::skipped;
  });
  if (content.cases.empty() && !content.problems.empty())
    throw os::Error(
        text::printable(fmt::format("{} has no readable case. {}", path, content.problems.front())));
  const std::string profiler = choose_profiler(path, content.cases, choice);
  std::optional<profile::Profile> sum;
  std::vector<std::string> missing, unfinished;
  results::NoticeTally notices;
  analysis::Surplus surplus;
  for (const results::StoredCase& stored : content.cases) {
    if (const results::ProfileSummary* summary = stored.record.summary_of(profiler)) surplus.add(*summary);
  }
  for (const results::StoredCase& stored : content.cases) {
    const results::ProfileSummary* summary = stored.record.summary_of(profiler);
    const std::string name = report::display_name(stored.record.id);
    if (summary == nullptr || !summary->has_stacks()) {
      missing.push_back(name);
      continue;
    }
    if (stored.record.status != results::Status::passed) unfinished.push_back(name);
    notices.add(name, notices_behind(*summary, stored.record));
    profile::Profile own = results::read_stored_profile(path / stored.folder, *summary);
    surplus.weigh(own, *summary);
    if (threads == Threads::measured) analysis::keep_measured_threads(own);
    for (const std::string& sentence : sentences_of(summary->notices)) std::erase(own.notes, sentence);
    analysis::add_execution(sum, std::move(own));
  }
  const bool is_one_case = content.cases.size() == 1;
  std::vector<std::string> caveats;
  if (!missing.empty())
    caveats.push_back(fmt::format("No {} profile: {}.", profiler, report::describe_cases(missing)));
  if (!unfinished.empty())
    caveats.push_back(fmt::format("Did not pass: {}.", report::describe_cases(unfinished)));
  if (is_one_case) {
    for (const results::NoticeTally::Entry& entry : notices.entries())
      (is_hint(entry.sum) ? sum->notes : caveats).push_back(sentence_of(entry.sum));
  } else {
    sum->notes = report::hint_lines(notices);
    const std::int64_t summed = std::ssize(content.cases) - std::ssize(missing);
    sum->notes.insert(sum->notes.begin(), fmt::format("The sum of {}.", text::counted(summed, "case")));
    std::ranges::move(report::warning_lines(notices), std::back_inserter(caveats));
  }
  if (!left_out.empty())
    caveats.push_back(fmt::format("Left out, as results of earlier runs: {}. --filter chooses among all.",
                                  join(left_out, ", ")));
  std::ranges::copy(content.caveats(), std::back_inserter(caveats));
  std::ranges::copy(content.problems, std::back_inserter(caveats));
  std::ranges::copy(caveats, std::back_inserter(sum->notes));
  return {std::move(*sum), is_one_case ? report::display_name(content.cases.front().record.id) : path,
          std::move(caveats)};
}

ProfileInput one_file(const std::string& path, Threads threads) {
  formats::Imported imported = results::read_profile_file(path);
  for (const std::string& complaint : imported.complaints) report::Terminal(STDERR_FILENO).warn(complaint);
  if (threads == Threads::measured) analysis::keep_measured_threads(imported.profile);
  return {std::move(imported.profile),
          path == "-" ? "standard input" : std::filesystem::path(path).filename().string()};
}

void choose_metric(profile::Profile& profile, std::size_t metric) {
  if (profile.metrics()[metric].unit != profile.metrics()[profile.default_metric].unit && profile.period != 0)
    profile.period = 1;
  profile.default_metric = metric;
}

// The wanted metric may be one of the file's own, or a half of one.
void choose_metric(ProfileInput& input, const std::optional<std::string>& wanted, Differences differences) {
  profile::Profile& profile = input.profile;
  const auto own = wanted ? profile.find_metric(*wanted) : profile.default_metric;
  if (own) choose_metric(profile, *own);
  if (differences == Differences::refused && own && profile::is_difference(profile, *own)) {
    throw os::Error(
        text::printable(fmt::format("cannot compare {}: it has negative values, so it is a difference "
                                    "already. Name the two profiles that it was "
                                    "made from.",
                                    input.title)));
  }
  if ((differences == Differences::split || !own) && profile::has_differences(profile))
    profile = profile::split_differences(profile);
  if (own) return;
  if (const auto half = profile.find_metric(*wanted)) return choose_metric(profile, *half);
  const std::string others = report::other_metrics_of(profile);
  throw os::Error(text::printable(fmt::format("{} has no metric '{}', only {}{}{}.", input.title, *wanted,
                                              profile.metrics()[profile.default_metric].name,
                                              others.empty() ? "" : ", ", others)));
}

}  // namespace

ProfileInput load_profile_input(const std::string& path, const InputChoice& choice, Differences differences,
                                Threads threads) {
  std::error_code ignored;
  ProfileInput input = path != "-" && std::filesystem::is_directory(path, ignored)
                           ? sum_of_cases(path, choice, threads)
                           : one_file(path, threads);
  choose_metric(input, choice.metric, differences);
  profile::Profile& profile = input.profile;
  if (choice.folds_builtins) profile = analysis::without_builtins(std::move(profile));
  return input;
}

}  // namespace caseprof::cli
