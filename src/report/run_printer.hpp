#pragma once

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/overview.hpp"
#include "report/terminal.hpp"
#include "results/notice_sums.hpp"
#include "results/result_folder.hpp"

namespace caseprof::report {

// What `caseprof run` shows in the terminal. Safe to call from several threads.
class RunPrinter {
 public:
  RunPrinter(std::filesystem::path result_folder, std::size_t case_count, int output = STDOUT_FILENO,
             int errors = STDERR_FILENO);
  ~RunPrinter();

  // Puts each case's suite before its name. Before any other call.
  void show_suites() { shows_suites_ = true; }
  // Makes room for a name before the first row is printed, so that all rows line up.
  void expect(const results::CaseId& id);
  // For cases beyond the count that it began with.
  void add_cases(const std::vector<results::CaseId>& ids);
  void remove_case(const results::CaseId& id);
  // For when a framework has already told of each. Before any other call.
  void hide_cases() { shows_cases_ = false; }
  void case_started(const results::CaseId& id);
  // The case's notices wait for `finish`, which prints each once, with the cases that share it.
  void case_finished(const results::StoredCase& stored);
  // For an interrupted case that was not stored.
  void earlier_result_kept(const results::CaseId& id);
  // Prints at once, unless the same text has been printed before.
  void warn(std::string_view text);
  // A line of its own, after the cases.
  void note(std::string_view text);
  // Only once no other thread uses it.
  bool has_cases() const { return finished_ > 0; }
  // The totals, and last the page to open.
  void finish(const std::filesystem::path& index_page);

 private:
  std::string label(const results::CaseId& id) const;
  void widen_names(std::size_t width);
  std::string case_line(const results::CaseRecord& record, std::size_t depth);
  std::string section_lines(const results::StoredCase& stored, std::size_t depth);
  std::string failure_lines(const results::StoredCase& stored) const;
  void erase_progress();
  void draw_progress();

  const std::filesystem::path result_folder_;
  std::size_t case_count_;
  const Terminal output_;
  const Terminal errors_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();

  bool shows_suites_ = false;
  bool shows_cases_ = true;

  std::mutex mutex_;
  std::vector<results::CaseId> running_;
  std::size_t finished_ = 0;
  std::size_t name_columns_ = 0;  // of the longest name so far, to line up what follows it
  bool progress_is_shown_ = false;
  std::map<results::Status, std::int64_t> totals_;
  analysis::Overview overview_;
  std::string notes_;
  std::set<std::string, std::less<>> printed_warnings_;
  results::NoticeTally notices_;
};

}  // namespace caseprof::report
