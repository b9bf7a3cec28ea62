#include "runner/measurement.hpp"

#include <algorithm>

#include "runner/program_identity.hpp"

namespace caseprof::runner {

bool Measurement::CaseWindow::covers_process(pid_t pid) const {
  return !main_thread_only_ || std::ranges::count(recording_.targets(), pid, &record::Target::pid) > 0;
}

Measurement::Measurement(record::Workspace& workspace, unwind::RuleCache& rules,
                         const capture::Choice& choice)
    : recording_(workspace, rules),
      window_(recording_, choice.current_thread_only),
      capture_(recording_, window_, choice) {
  if (const auto failures = capture_.failures(); !failures.empty()) throw os::Error(failures.front());
}

void Measurement::serve_sections(sections::SectionHost host, sections::EnclosingCase enclosing) {
  sections_.emplace(recording_, std::move(host), [place = std::move(enclosing)](pid_t) { return place; });
}

void Measurement::narrow_to_timed_loop(const suites::LoopSymbols& symbols, std::size_t loop_threads,
                                       std::optional<std::string> obstacle) {
  if (!capture_.choice().whole_case)
    timed_.emplace(recording_, capture_.choice(), symbols, loop_threads, std::move(obstacle));
}

void Measurement::add(const os::Usage& usage, std::int64_t runs) {
  if (usage.main_thread_cpu) {
    usage_.main_thread_cpu =
        usage_.main_thread_cpu.value_or(std::chrono::nanoseconds()) + *usage.main_thread_cpu;
  }
  usage_.wall += usage.wall;
  usage_.user += usage.user;
  usage_.system += usage.system;
  usage_.events += usage.events;
  usage_.peak_memory_bytes = std::max(usage_.peak_memory_bytes, usage.peak_memory_bytes);
  runs_ += runs;
}

void Measurement::stop() {
  profilers::Charge charge{usage_.wall.count(), usage_.cpu().count(), usage_.system.count()};
  if (capture_.choice().current_thread_only) {
    charge.cpu_ns = usage_.main_thread_cpu ? std::optional(usage_.main_thread_cpu->count()) : std::nullopt;
    charge.system_ns = std::min(charge.system_ns, charge.cpu_ns.value_or(0));
  } else {
    charge.events = usage_.events;
  }
  capture_.stop(charge);
  if (timed_) loop_obstacle_ = timed_->stop_and_replace(capture_, charge);
}

void Measurement::write(const std::filesystem::path& case_folder, results::CaseRecord& record) {
  record.runs = runs_;
  record.wall_ns = usage_.wall.count();
  record.user_ns = usage_.user.count();
  record.system_ns = usage_.system.count();
  record.peak_memory_bytes = usage_.peak_memory_bytes;
  if (sections_) {
    for (const std::string& problem : sections_->problems())
      record.notices.push_back(notice(results::NoticeCode::not_recorded, problem));
  }
  if (loop_obstacle_ && record.status == results::Status::passed)
    record.notices.push_back(notice(results::NoticeCause::loop_not_marked, {.detail = *loop_obstacle_}));
  capture_.write(case_folder, record);
  for (results::ProfileSummary& summary : record.profiles) {
    if (summary.timed_loop_only) summary.loop_iterations = loop_iterations_;
  }
  record.code = code_identity(recording_.tree().object_files(), record.code);
}

}  // namespace caseprof::runner
