#include "report/run_printer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/headline.hpp"
#include "analysis/names.hpp"
#include "os/files.hpp"
#include "report/overview_text.hpp"
#include "report/phrases.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::report {
namespace {

using text::display_width;
using text::printable;

constexpr std::size_t tail_lines = 20;
constexpr std::size_t tail_bytes = 8192;
constexpr std::size_t longest_tail_line = 500;
constexpr std::size_t widest_name_column = 44;
constexpr std::size_t widest_name_column_in_a_pipe = 100;
constexpr std::size_t fewest_function_columns = 16;
constexpr std::size_t function_columns_in_a_pipe = 100;

Colour colour_of(results::Status status) {
  if (status == results::Status::passed) return Colour::green;
  return results::is_failure(status) ? Colour::red : Colour::yellow;
}

void collect_notices(const results::StoredCase& stored, results::Notices& notices) {
  add_notices(notices, all_notices_of(stored.record));
  for (const results::StoredCase& section : stored.sections) collect_notices(section, notices);
}

}  // namespace

RunPrinter::RunPrinter(std::filesystem::path result_folder, std::size_t case_count, int output, int errors)
    : result_folder_(std::move(result_folder)), case_count_(case_count), output_(output), errors_(errors) {}

RunPrinter::~RunPrinter() { erase_progress(); }

std::string RunPrinter::label(const results::CaseId& id) const {
  return shows_suites_ && id.suite != id.name ? id.suite + ": " + display_name(id) : display_name(id);
}

void RunPrinter::expect(const results::CaseId& id) {
  const std::scoped_lock lock(mutex_);
  widen_names(display_width(printable(label(id))));
}

void RunPrinter::add_cases(const std::vector<results::CaseId>& ids) {
  for (const results::CaseId& id : ids) expect(id);
  const std::scoped_lock lock(mutex_);
  case_count_ += ids.size();
}

void RunPrinter::remove_case(const results::CaseId& id) {
  const std::scoped_lock lock(mutex_);
  std::erase(running_, id);
  --case_count_;
}

void RunPrinter::widen_names(std::size_t width) {
  const auto columns = output_.columns();
  const std::size_t widest =
      columns ? std::max(widest_name_column, *columns / 2) : widest_name_column_in_a_pipe;
  if (width <= widest) name_columns_ = std::max(name_columns_, width);
}

void RunPrinter::case_started(const results::CaseId& id) {
  const std::scoped_lock lock(mutex_);
  running_.push_back(id);
  draw_progress();
}

void RunPrinter::case_finished(const results::StoredCase& stored) {
  const results::CaseRecord& record = stored.record;
  const std::string failure = results::is_failure(record.status) ? failure_lines(stored) : "";
  results::Notices notices;
  collect_notices(stored, notices);

  const std::scoped_lock lock(mutex_);
  std::erase(running_, record.id);
  ++finished_;
  ++totals_[record.status];
  overview_.add(stored);
  notices_.add(label(record.id), notices);
  if (!shows_cases_) return;
  std::string text = case_line(record, 0);
  text += section_lines(stored, 1) + failure;
  erase_progress();
  output_.write(text);
  draw_progress();
}

void RunPrinter::earlier_result_kept(const results::CaseId& id) {
  const std::scoped_lock lock(mutex_);
  std::erase(running_, id);
  ++finished_;
  ++totals_[results::Status::interrupted];
  erase_progress();
  output_.write(fmt::format("{} {}: its result from an earlier run is kept\n",
                            output_.paint(Colour::yellow, "interrupted"), printable(label(id))));
  draw_progress();
}

void RunPrinter::warn(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (!printed_warnings_.emplace(text).second) return;
  erase_progress();
  errors_.warn(text);
  draw_progress();
}

void RunPrinter::note(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  notes_ += '\n' + printable(text);
}

void RunPrinter::finish(const std::filesystem::path& index_page) {
  const std::scoped_lock lock(mutex_);
  erase_progress();
  running_.clear();
  output_.write("\n");
  for (const std::string& line : warning_lines(notices_)) errors_.warn(line);
  for (const std::string& line : hint_lines(notices_)) errors_.hint(line);

  const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - started_;
  std::string text =
      overview_text(overview_, shows_suites_) +
      fmt::format("{} in {}",
                  text::counted(static_cast<std::int64_t>(std::max(case_count_, finished_)), "case"),
                  text::format_time(elapsed.count()));
  const char* separator = ": ";
  for (const auto& [status, count] : totals_) {
    text += std::exchange(separator, ", ");
    text += output_.paint(colour_of(status), fmt::format("{} {}", count, results::name_of(status)));
  }
  if (finished_ < case_count_) text += fmt::format("{}{} not run", separator, case_count_ - finished_);
  text += notes_;
  if (!index_page.empty()) text += "\nOpen " + printable(index_page.string());
  output_.write(text + '\n');
}

std::string RunPrinter::case_line(const results::CaseRecord& record, std::size_t depth) {
  const std::string status = fmt::format("{:<7}", depth == 0 ? results::name_of(record.status) : "");
  const std::string name =
      std::string(2 * depth, ' ') + printable(depth == 0 ? label(record.id) : display_name(record.id));
  const std::size_t name_width = display_width(name);
  widen_names(name_width);
  std::string text =
      fmt::format(" {:>8}  {}", record.wall_ns > 0 ? text::format_time(record.wall_ns) : "", name);

  std::string details;
  if (const auto* result = leading_result(record)) {
    details += fmt::format("  {:>7}/iter", text::format_quantity(result->real_time_ns, "nanoseconds"));
  }
  for (const results::ProfileSummary& each : record.profiles) {
    if (!each.counts) continue;
    const auto count = static_cast<double>(each.total) /
                       static_cast<double>(std::max<std::int64_t>(each.own_runs.value_or(1), 1));
    details += fmt::format("  {:>13} {}", text::format_quantity(count, each.unit), each.metric);
  }
  if (record.runs > 1) details += fmt::format("  {:>10}", text::counted(record.runs, "run"));
  if (const std::string which = which_section_run(record); !which.empty()) details += "  " + which;
  const auto* summary = analysis::leading_profile(record);
  if (summary != nullptr) details += fmt::format("  {:>5} ", hottest_share(*summary));
  std::string remark;
  if (summary == nullptr && !results::is_failure(record.status))
    remark = record.reason.empty() ? headlines_of(record) : record.reason;
  // The headline of a profile with stacks is its answer, and is never cut.
  std::string answers;
  for (const results::ProfileSummary& each : record.profiles) {
    if (each.has_stacks() && !each.headline.empty()) answers += "    " + printable(each.headline) + '\n';
  }
  if (!remark.empty()) details += "  ";
  if (!details.empty()) text += std::string(std::max(name_columns_, name_width) - name_width, ' ') + details;

  // The case's name is never cut, so a long one may push the rest past the edge.
  const std::size_t used = status.size() + display_width(text) + 1;
  const std::size_t columns = output_.columns().value_or(used + function_columns_in_a_pipe);
  const std::size_t room = std::max(columns, used + fewest_function_columns) - used;
  if (summary != nullptr)
    text += output_.paint(Colour::dim, analysis::short_name(summary->hottest_function, room));
  if (!remark.empty() && record.reason.empty() && display_width(remark) <= room) answers.clear();
  if (!remark.empty() && (answers.empty() || !record.reason.empty()))
    text += output_.paint(Colour::dim, text::clip(printable(remark), room));
  if (!answers.empty()) text.erase(text.find_last_not_of(' ') + 1);
  return output_.paint(colour_of(record.status), status) + text + '\n' + answers;
}

std::string RunPrinter::section_lines(const results::StoredCase& stored, std::size_t depth) {
  std::string text;
  for (const results::StoredCase& section : stored.sections) {
    text += case_line(section.record, depth);
    text += section_lines(section, depth + 1);
  }
  return text;
}

std::string RunPrinter::failure_lines(const results::StoredCase& stored) const {
  std::string text;
  for (const std::string& line : plain_lines(stored.record.reason)) {
    text += "    " + output_.paint(Colour::red, line) + '\n';
  }
  const std::filesystem::path log = result_folder_ / stored.folder / results::output_file;
  const std::string tail = os::read_tail(log, tail_bytes);
  const std::vector<std::string> lines = plain_lines(tail);
  const std::size_t first = lines.size() - std::min(lines.size(), tail_lines);
  if (first > 0 || tail.size() >= tail_bytes) {
    text += "    " + output_.paint(Colour::dim, "The end of " + printable(log.string()) + ":") + '\n';
  }
  for (const std::string& line : std::span(lines).subspan(first)) {
    text += "    " + output_.paint(Colour::dim, "| ") + text::clip(line, longest_tail_line) + '\n';
  }
  if (!stored.record.rerun.empty()) text += "    Rerun: " + printable(stored.record.rerun) + '\n';
  return text;
}

void RunPrinter::erase_progress() {
  if (std::exchange(progress_is_shown_, false)) output_.write("\r\x1b[K");
}

void RunPrinter::draw_progress() {
  if (!output_.styled() || running_.empty()) return;
  std::string text = fmt::format("[{}/{}] ", finished_, case_count_);
  const char* separator = "";
  for (const results::CaseId& id : running_) text += std::exchange(separator, ", ") + printable(label(id));
  // A line that wraps could not be erased.
  output_.write("\r\x1b[K" + text::clip(text, output_.columns().value_or(1) - 1));
  progress_is_shown_ = true;
}

}  // namespace caseprof::report
