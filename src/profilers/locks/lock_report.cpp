#include "profilers/locks/lock_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/names.hpp"
#include "analysis/own_code.hpp"
#include "os/files.hpp"
#include "profilers/stored_totals.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::profilers {
namespace {

constexpr std::size_t most_locks_listed = 100;
constexpr std::size_t most_stacks_listed = 5;
constexpr std::size_t most_frames_listed = 4;

using Shares = std::map<std::string, std::int64_t>;

struct LockRow {
  std::string name;
  std::int64_t longest_ns = 0;
  std::array<std::int64_t, 3> totals{};
  Shares holders;  // by function
  Shares holding_stacks;
  Shares waiting_stacks;
};

std::vector<std::pair<std::string, std::int64_t>> largest_first(const Shares& shares) {
  std::vector<std::pair<std::string, std::int64_t>> sorted(shares.begin(), shares.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
  return sorted;
}

// The most waited for first.
std::vector<LockRow> rows_of(const profile::Profile& profile, const LongestWaits& longest) {
  std::map<std::string, LockRow> by_frame;
  for (const auto& [name, longest_ns] : longest) by_frame[lock_frame(name)] = {name, longest_ns};
  const profile::Profile own = analysis::own_code_of(profile, analysis::Waits::merged);
  for (std::size_t index = 0; index < own.samples().size(); ++index) {
    const std::vector<profile::FrameId> frames = own.frames_of(own.samples()[index].stack);
    const auto row = frames.empty() ? by_frame.end() : by_frame.find(own[own[frames.front()].function].name);
    if (row == by_frame.end()) continue;
    std::vector<std::string> names;
    for (const profile::FrameId frame : std::span(frames).subspan(1))
      names.push_back(analysis::bare_name(own[own[frame].function].name));
    const std::size_t shown = std::min(names.size(), most_frames_listed);
    const std::string stack = fmt::format("{}{}", shown < names.size() ? "... > " : "",
                                          fmt::join(std::span(names).last(shown), " > "));
    const std::span values = own.values(index);
    LockRow& lock = row->second;
    std::ranges::transform(lock.totals, values, lock.totals.begin(), std::plus());
    if (values[wait_metric] > 0) lock.waiting_stacks[stack] += values[wait_metric];
    if (values[caused_wait_metric] <= 0) continue;
    lock.holding_stacks[stack] += values[caused_wait_metric];
    lock.holders[names.empty() ? std::string(profile::no_stack_frame) : names.back()] +=
        values[caused_wait_metric];
  }
  std::vector<LockRow> rows;
  rows.reserve(by_frame.size());
  for (auto& [frame, row] : by_frame) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater(), [](const LockRow& row) { return row.totals[wait_metric]; });
  return rows;
}

// With its share, unless that is nearly all.
std::string main_holder(const LockRow& lock) {
  if (lock.holders.empty()) return std::string(profile::no_stack_frame);
  const auto [name, caused_ns] = largest_first(lock.holders).front();
  const auto part = static_cast<double>(caused_ns);
  const auto whole = static_cast<double>(lock.totals[caused_wait_metric]);
  return part >= 0.9 * whole ? name : fmt::format("{} ({})", name, text::format_share(part, whole));
}

std::string stack_lines(std::string_view title, const Shares& stacks) {
  std::string text = fmt::format("  {}:\n", title);
  const auto sorted = largest_first(stacks);
  for (const auto& [stack, time_ns] : std::span(sorted).first(std::min(sorted.size(), most_stacks_listed)))
    text += fmt::format("  {:>9}  {}\n", text::format_time(time_ns), text::printable(stack));
  if (sorted.size() > most_stacks_listed)
    text += fmt::format("{:13}and {} more\n", "", sorted.size() - most_stacks_listed);
  return text;
}

}  // namespace

void write_lock_report(const std::filesystem::path& case_folder, const profile::Profile& profile,
                       const LongestWaits& longest, const std::vector<std::string>& deadlocks,
                       results::ProfileSummary& summary) {
  std::vector<LockRow> rows = rows_of(profile, longest);
  text::Table table{
      .title = rows.size() > most_locks_listed
                   ? fmt::format("The {} most contended of {} locks", most_locks_listed, rows.size())
                   : "Contended locks",
      .columns = {{"Lock"},
                  {"Waited", "nanoseconds", profile.metrics()[wait_metric].name},
                  {"Contentions", "count", profile.metrics()[contentions_metric].name},
                  {"Longest", "nanoseconds"},
                  {"Held by", "", profile.metrics()[caused_wait_metric].name}}};
  rows.resize(std::min(rows.size(), most_locks_listed));
  std::string details;
  for (const LockRow& lock : rows) {
    table.rows.push_back({lock.name, static_cast<double>(lock.totals[wait_metric]),
                          static_cast<double>(lock.totals[contentions_metric]),
                          static_cast<double>(lock.longest_ns), main_holder(lock)});
    table.roots.push_back(lock_frame(lock.name));
    details += '\n' + text::printable(lock.name) + '\n' + stack_lines("Held by", lock.holding_stacks) +
               stack_lines("Waited for by", lock.waiting_stacks);
  }
  summary.headline = rows.empty() ? "no wait for a pthread lock; other kinds are unseen"
                                  : fmt::format("{}: {}, held by {}", rows.front().name,
                                                text::format_time(rows.front().totals[wait_metric]),
                                                main_holder(rows.front()));
  std::string text = text::printable(summary.headline) + '\n';
  for (const std::vector<std::string>& paragraphs :
       {profile.notes, sentences_of(summary.notices), deadlocks}) {
    for (const std::string& paragraph : paragraphs) {
      std::istringstream lines(paragraph);
      for (std::string line; std::getline(lines, line);) text += text::printable(line) + '\n';
    }
  }
  if (!rows.empty()) {
    text += '\n' + text::table_text(table) + details;
    summary.tables.push_back(std::move(table));
  }
  os::write_file(case_folder / summary.files.emplace_back("locks.txt"), text);
  store_totals(case_folder, "locks", longest);
}

}  // namespace caseprof::profilers
