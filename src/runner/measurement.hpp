#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "os/command.hpp"
#include "runner/timed_part.hpp"
#include "sections/sections.hpp"

namespace caseprof::runner {

// The profiled processes of one case: one, or several under --min-time.
class Measurement {
 public:
  // Throws if a chosen profiler cannot work here.
  Measurement(record::Workspace& workspace, unwind::RuleCache& rules, const capture::Choice& choice);

  void serve_sections(sections::SectionHost host, sections::EnclosingCase enclosing);
  // For a benchmark. With an `obstacle` known beforehand, it only says why the whole case is profiled.
  void narrow_to_timed_loop(const suites::LoopSymbols& symbols, std::size_t loop_threads,
                            std::optional<std::string> obstacle);
  // Why the case must run again without marks on its loop, if those may have distorted the results.
  std::optional<std::string> spoiled(const std::vector<results::BenchmarkResult>& reported) const {
    return timed_ ? timed_->spoiled(reported) : std::nullopt;
  }
  record::Recording& recording() { return recording_; }
  // Counts a process that has ended, and how often it ran the case.
  void add(const os::Usage& usage, std::int64_t runs);
  void add_report(const suites::Verdict& verdict) {
    loop_iterations_ += verdict.loops.all_iterations;
    if (timed_) timed_->add_report(verdict);
  }
  const os::Usage& usage() const { return usage_; }
  bool is_loop_marked() const { return timed_ && !loop_obstacle_; }

  void stop();
  // Writes the profiles, and puts their summaries and the usage into `record`.
  void write(const std::filesystem::path& case_folder, results::CaseRecord& record);

 private:
  class CaseWindow : public record::Window {
   public:
    CaseWindow(const record::Recording& recording, bool main_thread_only)
        : recording_(recording), main_thread_only_(main_thread_only) {}
    bool covers_process(pid_t pid) const override;
    bool covers_thread(pid_t pid, pid_t tid) const override {
      return !main_thread_only_ || (pid == tid && covers_process(pid));
    }

   private:
    const record::Recording& recording_;
    bool main_thread_only_;
  };

  record::Recording recording_;
  CaseWindow window_;
  std::optional<TimedPart> timed_;
  std::optional<std::string> loop_obstacle_;
  capture::Capture capture_;
  std::optional<sections::Sections> sections_;
  os::Usage usage_;
  std::int64_t runs_ = 0;
  std::int64_t loop_iterations_ = 0;
};

}  // namespace caseprof::runner
