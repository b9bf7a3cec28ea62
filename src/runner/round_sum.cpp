#include "runner/round_sum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "analysis/per_iteration.hpp"
#include "analysis/sum.hpp"
#include "capture/profile_files.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "profilers/registry.hpp"
#include "results/notice_sums.hpp"
#include "results/profile_file.hpp"

namespace caseprof::runner {
namespace {

// The rounds of a case, or one section as each round had it.
using Parts = std::vector<const results::StoredCase*>;

using results::add_new_texts;
using results::NoticeCause;

// The first note tells how that one round was measured, in figures that differ from round to round.
void add_profile(std::optional<profile::Profile>& total, profile::Profile round,
                 const results::Notices& notices) {
  // The sum tells of these in its own figures.
  for (const std::string& sentence : sentences_of(notices)) std::erase(round.notes, sentence);
  if (total && !round.notes.empty())
    add_new_texts(total->notes, {round.notes.begin() + 1, round.notes.end()});
  analysis::add_execution(total, std::move(round));
}

std::vector<results::BenchmarkResult> benchmark_rows_of(const Parts& parts) {
  std::vector<results::BenchmarkResult> rows;
  for (const results::StoredCase* part : parts)
    std::ranges::copy(part->record.benchmark, std::back_inserter(rows));
  return rows;
}

const results::StoredCase* worst_of(const Parts& parts) {
  return *std::ranges::max_element(
      parts, {}, [](const results::StoredCase* part) { return results::severity(part->record.status); });
}

// Marking a timed loop may fail in some rounds only, and their set-up must not be added to the others' loops.
Parts alike_parts(const Parts& parts) {
  const auto timed_profiles = [](const results::StoredCase* part) {
    return std::ranges::count_if(part->record.profiles, [](const results::ProfileSummary& summary) {
      return summary.timed_loop_only && !summary.counts;
    });
  };
  const auto most = timed_profiles(std::ranges::max(parts, {}, timed_profiles));
  Parts alike = parts;
  std::erase_if(alike, [&](const results::StoredCase* part) { return timed_profiles(part) < most; });
  return alike;
}

// Fills a case folder with the sum of its parts.
struct Joiner {
  const results::ResultFolder& folder;
  const std::filesystem::path& source;  // what the parts' folders are relative to
  const capture::Choice& choice;

  results::CaseRecord join(const Parts& parts, const std::filesystem::path& target) const {
    results::CaseRecord record = worst_of(parts)->record;
    record.finished.clear();
    record.runs = record.wall_ns = record.user_ns = record.system_ns = 0;
    record.benchmark = analysis::with_joint_medians(benchmark_rows_of(parts));
    record.profiles.clear();
    record.notices.clear();
    std::vector<std::string> profilers;
    std::map<results::CaseId, Parts> sections;
    const Parts summed = alike_parts(parts);
    if (summed.size() < parts.size()) {
      record.notices.push_back(
          notice(NoticeCause::rounds_not_marked,
                 {.amount = std::ssize(parts) - std::ssize(summed), .whole = std::ssize(parts)}));
    }
    for (const results::StoredCase* part : summed) {
      analysis::add_usage(record, part->record);
      add_notices(record.notices, part->record.notices);
    }
    for (const results::StoredCase* part : parts) {
      for (const results::ProfileSummary& summary : part->record.profiles)
        add_new_texts(profilers, {summary.profiler});
      for (const results::StoredCase& section : part->sections)
        sections[section.record.id].push_back(&section);
    }
    for (const std::string& profiler : profilers) {
      const bool is_apart = profilers::traits_of(profiler).is_counted_apart;
      record.profiles.push_back(join_profiles(is_apart ? parts : summed, profiler, record.id.name, target));
    }
    for (const auto& [id, section_parts] : sections) {
      results::CaseDraft draft = folder.draft();
      const results::CaseRecord section = join(section_parts, draft.path());
      results::ResultFolder::commit_section(target, std::move(draft), section);
    }
    return record;
  }

  results::ProfileSummary join_profiles(const Parts& parts, const std::string& profiler,
                                        const std::string& title, const std::filesystem::path& target) const {
    results::ProfileSummary summary{.profiler = profiler};
    std::optional<profile::Profile> total;
    profilers::RoundSum sum{.folder = target};
    std::size_t of_timed_loop = 0;
    std::vector<results::BenchmarkResult> reported;
    double iterations = 0;
    for (const results::StoredCase* part : parts) {
      const results::ProfileSummary* round = part->record.summary_of(profiler);
      if (round == nullptr) continue;
      analysis::add_summary(summary, *round);
      if (!round->files.empty()) sum.rounds.push_back({source / part->folder, round});
      if (!round->has_stacks()) continue;
      add_profile(total, results::read_stored_profile(source / part->folder, *round), round->notices);
      if (round->timed_loop_only) ++of_timed_loop;
      iterations += round->iterations;
      std::ranges::copy(part->record.benchmark, std::back_inserter(reported));
    }
    const std::size_t with_profile = sum.rounds.size();
    if (with_profile == 0) return summary;
    if (with_profile < parts.size() && !summary.counts)
      summary.notices.push_back(notice(NoticeCause::rounds_without_profile, {.subject = profiler}));
    if (const auto tabulate = profilers::kind_of(profiler).tabulate_rounds) {
      sum.profile = total ? &*total : nullptr;
      tabulate(sum, summary);
    } else if (!total) {
      summary.notices.push_back(notice(NoticeCause::files_in_rounds, {.subject = profiler}));
    }
    if (!total) return summary;
    summary.timed_loop_only = of_timed_loop == with_profile;
    if (summary.timed_loop_only) {
      analysis::add_costs_per_iteration(iterations, reported, *total, summary);
    } else if (of_timed_loop > 0) {
      total->iterations = 0;
      summary.notices.push_back(notice(NoticeCause::rounds_mixed));
    }
    if (with_profile > 1 && !total->notes.empty())
      total->notes.front().insert(0, fmt::format("The sum of {} rounds. The first of them: ", with_profile));
    settle_notices(summary);
    add_new_texts(total->notes, sentences_of(summary.notices));
    capture::store_profile(target, std::move(*total), title, choice, summary);
    return summary;
  }

  void join_output(const Parts& parts, const std::filesystem::path& target) const {
    const os::Descriptor joint = os::create_file(target / results::output_file);
    std::string block(std::size_t{1} << 16, '\0');
    for (const results::StoredCase* part : parts) {
      std::ifstream output(source / part->folder / results::output_file);
      while (output.read(block.data(), std::ssize(block)).gcount() > 0) {
        if (const int error = os::write_all(joint, std::string_view(block).substr(0, output.gcount())))
          throw os::system_error("cannot write " + (target / results::output_file).string(), error);
      }
    }
  }
};

}  // namespace

results::CaseRecord sum_rounds(const Parts& rounds, const std::filesystem::path& draft,
                               const results::ResultFolder& folder, const capture::Choice& choice) {
  const Joiner joiner{folder, draft, choice};
  joiner.join_output(rounds, draft);
  return joiner.join(rounds, draft);
}

}  // namespace caseprof::runner
