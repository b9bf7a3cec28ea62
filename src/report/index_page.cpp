#include "report/index_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "analysis/headline.hpp"
#include "os/command.hpp"
#include "os/files.hpp"
#include "os/parallel.hpp"
#include "report/comparison_page.hpp"
#include "report/overview_text.hpp"
#include "report/page.hpp"
#include "report/page_case_detail.hpp"
#include "report/phrases.hpp"
#include "results/kept_folders.hpp"
#include "results/packed_rounds.hpp"
#include "text/quantity.hpp"

namespace caseprof::report {
namespace {

using results::StoredCase;

std::string to_the_second(const std::string& time) {
  const std::size_t fraction = time.find('.');
  return fraction == std::string::npos ? time : time.substr(0, fraction) + 'Z';
}

std::string context_line(const results::RunContext& context) {
  if (context.caseprof_version.empty()) return "";
  return fmt::format("{} · {} · {}, {} · Linux {} · caseprof {}", to_the_second(context.started),
                     context.host, context.cpu_model, text::counted(context.cpus, "CPU"),
                     context.kernel_version, context.caseprof_version);
}

// What went wrong comes first, in whichever suite.
void put_in_reading_order(std::vector<StoredCase>& cases) {
  std::ranges::stable_sort(cases, [](const StoredCase& left, const StoredCase& right) {
    const results::CaseRecord& a = left.record;
    const results::CaseRecord& b = right.record;
    if (is_failure(a.status) != is_failure(b.status)) return is_failure(a.status);
    if (a.id.suite != b.id.suite) return a.id.suite < b.id.suite;
    return ::strverscmp(a.id.name.c_str(), b.id.name.c_str()) < 0;
  });
}

// The same long warning may stand under thousands of cases, so each is written once.
struct SharedTexts {
  std::vector<std::size_t> numbers_of(const std::vector<std::string>& wanted) {
    std::vector<std::size_t> found;
    for (const std::string& text : wanted) {
      const auto [entry, is_new] = numbers.try_emplace(text, texts.size());
      if (is_new) texts.push_back(text);
      found.push_back(entry->second);
    }
    return found;
  }

  std::vector<std::string> texts;
  std::map<std::string, std::size_t> numbers;
};

// For the view that adds all cases up.
void put_weights(PageJson& profiles, const results::CaseRecord& record, const analysis::Surplus& surplus) {
  for (std::size_t index = 0; index < record.profiles.size(); ++index) {
    const auto [sampled, unsampled] = surplus.weights_of(record.profiles[index]);
    if (sampled != 1 || unsampled != 1)
      profiles[index]["weights"] = {{"sampled", sampled}, {"unsampled", unsampled}};
  }
}

// The runs that made the cases, each once.
class Runs {
 public:
  explicit Runs(const results::FolderContent& content) : content_(content) {}

  std::size_t number_of(const StoredCase& stored) {
    results::RunStamp run = stored.record.run;
    if (run.started.empty() && !content_.is_from_earlier_run(stored))
      run = {content_.context.started, content_.run.command};
    const auto [entry, is_new] = numbers_.try_emplace({run.started, run.command}, listed_.size());
    if (is_new)
      listed_.push_back(
          {{"started", to_the_second(run.started)}, {"command", os::shell_line({run.command})}});
    return entry->second;
  }
  const PageJson& listed() const { return listed_; }

 private:
  const results::FolderContent& content_;
  std::map<std::pair<std::string, std::vector<std::string>>, std::size_t> numbers_;
  PageJson listed_ = PageJson::array();
};

// What else the folder holds, which has pages of its own.
PageJson other_results_json(const results::ResultFolder& folder) {
  PageJson links = PageJson::array();
  const auto add = [&](const std::filesystem::path& path) {
    const std::filesystem::path relative = path.lexically_relative(folder.path());
    links.push_back({{"name", relative.string()}, {"url", relative_url(relative)}});
  };
  if (std::filesystem::exists(folder.path() / comparison_page_name))
    add(folder.path() / comparison_page_name);
  for (const std::filesystem::path& kept : results::kept_folders_of(folder)) {
    const std::array pages{kept / comparison_page_name, kept / "index.html"};
    const auto* page =
        std::ranges::find_if(pages, [](const auto& path) { return std::filesystem::exists(path); });
    add(page == pages.end() ? kept : *page);
  }
  return links;
}

PageJson overview_json(const std::vector<StoredCase>& cases, Page& page) {
  analysis::Overview overview;
  for (const StoredCase& stored : cases) overview.add(stored);
  if (!overview.is_worth_showing()) return {};
  PageJson json{{"wall", overview.wall_ns()}, {"cpu", overview.cpu_ns()}, {"costs", PageJson::array()}};
  for (const analysis::Overview::Case& slow : overview.slowest_cases()) {
    json["slowest"].push_back(
        {{"name", display_name(slow.id)}, {"folder", relative_url(slow.folder)}, {"wall", slow.wall_ns}});
  }
  for (const analysis::Overview::Cost& cost : overview.largest_costs()) {
    json["costs"].push_back({{"name", page.spelled(cost.function)},
                             {"time", cost.time_ns},
                             {"isWaiting", cost.is_waiting},
                             {"cases", cost.cases}});
  }
  put_unless_empty(json, "advice", overview_advice(overview));
  return json;
}

PageJson summary_json(const results::ProfileSummary& summary, SharedTexts& shared) {
  PageJson json;
  json["profiler"] = summary.profiler;
  json["hasStacks"] = summary.has_stacks();
  put_unless_empty(json, "headline", summary.headline);
  // Its hints are among the notes of the profile itself.
  put_unless_empty(json, "sharedWarnings", shared.numbers_of(sentences_of(warnings_in(summary.notices))));
  if (summary.sampling) {
    PageJson& sampling = json["sampling"];
    sampling["samples"] = summary.sampling->samples;
    sampling["lost"] = summary.sampling->lost_samples;
    sampling["truncated"] = summary.sampling->truncated_samples;
  }
  const auto hottest =
      std::ranges::find(summary.per_iteration, summary.hottest_function, &results::IterationCost::function);
  if (hottest != summary.per_iteration.end() && hottest->self_ns > 0)
    json["iterations"] = static_cast<double>(summary.hottest_self) / hottest->self_ns;
  return json;
}

// The parts of a case and of all within it, which any thread can make.
struct CaseParts {
  PagePart detail;
  std::vector<CaseParts> of_sections;
  std::vector<StoredCase> rounds;
  std::vector<CaseParts> of_rounds;
};

CaseParts parts_of(const std::filesystem::path& root, const StoredCase& stored, EarlyDetails& early) {
  CaseParts parts;
  std::vector<std::string> problems;
  parts.rounds = results::ResultFolder::read_rounds(root, stored.folder, problems);
  std::ranges::sort(parts.rounds, [](const StoredCase& left, const StoredCase& right) {
    return ::strverscmp(left.folder.c_str(), right.folder.c_str()) < 0;
  });
  if (std::error_code ignored;
      !parts.rounds.empty() &&
      std::filesystem::exists(root / stored.folder / results::packed_rounds_file, ignored))
    problems.push_back(fmt::format("The sum also holds the rounds in {}, which are not listed.",
                                   results::packed_rounds_file));
  std::optional<PagePart> prepared = problems.empty() ? early.take(stored) : std::nullopt;
  parts.detail = prepared ? std::move(*prepared) : case_detail(root, stored, problems);
  for (const StoredCase& section : stored.sections)
    parts.of_sections.push_back(parts_of(root, section, early));
  for (const StoredCase& round : parts.rounds) parts.of_rounds.push_back(parts_of(root, round, early));
  return parts;
}

PageJson rounds_json(const CaseParts& parts, Page& page);

PageJson listed_case_json(const StoredCase& stored, const CaseParts& parts, Page& page, SharedTexts& shared,
                          Importance importance = Importance::major) {
  const results::CaseRecord& record = stored.record;
  PageJson json;
  json["part"] = page.add_part(parts.detail, importance);
  json["folder"] = relative_url(stored.folder);
  json["suite"] = record.id.suite;
  json["name"] = display_name(record.id);
  json["status"] = results::name_of(record.status);
  json["runs"] = record.runs;
  json["wall"] = record.wall_ns;
  json["cpu"] = record.cpu_ns();
  json["memory"] = record.peak_memory_bytes;
  put_unless_empty(json, "whichRun", which_section_run(record));
  put_unless_empty(json, "reason", record.reason);
  if (is_failure(record.status)) put_unless_empty(json, "rerun", record.rerun);
  put_unless_empty(json, "warnings", sentences_of(warnings_in(record.notices)));
  put_unless_empty(json, "hints", sentences_of(hints_in(record.notices)));
  if (const results::ProfileSummary* summary = analysis::leading_profile(record)) {
    PageJson& hottest = json["hottest"];
    hottest["name"] = page.spelled(summary->hottest_function);
    hottest["profiler"] = summary->profiler;
    hottest["share"] = static_cast<double>(summary->hottest_self) /
                       std::max(1.0, static_cast<double>(summary->hottest_whole()));
  }
  if (const results::BenchmarkResult* row = leading_result(record))
    json["benchmark"] = benchmark_row_json(*row);
  PageJson& profiles = json["profiles"] = PageJson::array();
  for (const results::ProfileSummary& summary : record.profiles)
    profiles.push_back(summary_json(summary, shared));
  for (std::size_t index = 0; index < stored.sections.size(); ++index) {
    json["sections"].push_back(
        listed_case_json(stored.sections[index], parts.of_sections[index], page, shared, importance));
  }
  if (!parts.rounds.empty()) json["rounds"] = rounds_json(parts, page);
  return json;
}

// They are listed in a part, as the index does not show them.
PageJson rounds_json(const CaseParts& parts, Page& page) {
  SharedTexts shared;
  PageJson list;
  for (std::size_t index = 0; index < parts.rounds.size(); ++index) {
    const StoredCase& round = parts.rounds[index];
    PageJson json = listed_case_json(round, parts.of_rounds[index], page, shared, Importance::minor);
    json["name"] = "Round " + round.folder.filename().string();
    list["cases"].push_back(std::move(json));
  }
  list["texts"] = shared.texts;
  return {{"count", parts.rounds.size()}, {"part", page.add_part({page_text(list)})}};
}

}  // namespace

std::filesystem::path write_index(const results::ResultFolder& folder) {
  EarlyDetails none;
  return write_index_with(folder, none);
}

std::filesystem::path write_index_with(const results::ResultFolder& folder, EarlyDetails& early) {
  const results::FolderLock lock = folder.lock_pages();
  results::FolderContent content = folder.read();
  put_in_reading_order(content.cases);
  Page page(folder.path(), "index");

  // As text, which takes far less memory than a tree of many thousand cases.
  std::vector<std::string> cases;
  SharedTexts shared;
  Runs runs(content);
  results::NoticeTally hints;
  analysis::Surplus surplus;
  for (const StoredCase& stored : content.cases) {
    for (const results::ProfileSummary& summary : stored.record.profiles) surplus.add(summary);
  }
  // In batches, so that few profiles are in memory at once.
  constexpr std::size_t batch_size = 64;
  constexpr std::size_t worth_a_thread = 8;
  for (std::span<const StoredCase> left = content.cases; !left.empty();) {
    std::vector<CaseParts> details(std::min(left.size(), batch_size));
    os::in_parallel(details.size(), worth_a_thread,
                    [&](std::size_t index) { details[index] = parts_of(folder.path(), left[index], early); });
    for (const CaseParts& parts : details) {
      const StoredCase& stored = left.front();
      PageJson json = listed_case_json(stored, parts, page, shared);
      put_weights(json["profiles"], stored.record, surplus);
      json["run"] = runs.number_of(stored);
      if (content.is_from_earlier_run(stored)) json["earlier"] = to_the_second(stored.record.finished);
      cases.push_back(page_text(json));
      hints.add(stored.record.id.name, hints_in(all_notices_of(stored.record)));
      left = left.subspan(1);
    }
  }
  const std::string command = content.run.command.empty() ? "" : os::shell_line({content.run.command});
  std::ranges::copy(content.merge_warnings, std::back_inserter(content.problems));
  const std::string report = fmt::format(
      R"({{"kind":"results","command":{},"context":{},"problems":{},"hints":{},"texts":{},"runs":{},"others":{},"overview":{},"cases":[{}]}})",
      page_text(command), page_text(context_line(content.context)), page_text(content.problems),
      page_text(hint_lines(hints)), page_text(shared.texts), page_text(runs.listed()),
      page_text(other_results_json(folder)), page_text(overview_json(content.cases, page)),
      fmt::join(cases, ",\n"));

  std::filesystem::path path = folder.path() / "index.html";
  os::write_file_atomically(path,
                            page.html(command.empty() ? folder.path().filename().string() : command, report));
  page.remove_stale_scripts();
  return path;
}

}  // namespace caseprof::report
