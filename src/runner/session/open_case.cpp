#include "runner/session/open_case.hpp"

namespace caseprof::runner::session {

using results::NoticeCause;

const std::filesystem::path& OpenCase::draft(const results::ResultFolder& folder) {
  if (!draft_) draft_ = folder.draft();
  return draft_->path();
}

void OpenCase::hear(const Cut& cut) {
  if (const auto status = cut.status()) judge(*status, cut.text("reason"));
  if (cut.has("withdrawn")) is_withdrawn_ = true;
  if (cut.has("repetitions")) repetitions_ = cut.number("repetitions");
  if (cut.has("fails_again"))
    extras.notices.push_back(notice(NoticeCause::fails_again, {.detail = cut.text("fails_again")}));
  if (cut.has("not_marked"))
    extras.notices.push_back(notice(NoticeCause::loop_not_marked, {.detail = cut.text("not_marked")}));
  if (const std::int64_t iterations = cut.number("iterations"); iterations > 0) {
    benchmark_ = {
        .name = selected_.id.name,
        .iterations = iterations,
        .real_time_ns = static_cast<double>(cut.number("timed_ns")) / static_cast<double>(iterations)};
  }
}

void OpenCase::judge(results::Status status, std::string reason) {
  if (status_) return;
  status_ = status;
  reason_ = std::move(reason);
}

void OpenCase::cut_short(results::Status status, std::string reason) {
  if (status_ == results::Status::passed && is_failure(status))
    extras.notices.push_back(notice(NoticeCause::fails_again, {.detail = reason}));
  judge(status, std::move(reason));
}

FinishedCase OpenCase::name(const results::ResultFolder& folder, const CaseOptions& options) {
  const std::filesystem::path path = draft(folder);
  FinishedCase finished{std::move(draft_.value()), record_for(selected_, options)};
  results::CaseRecord& record = finished.record;
  record.status = status_.value_or(results::Status::passed);
  record.reason = reason_;
  std::tie(record.exit_code, record.signal, record.peak_memory_bytes, record.facts) =
      std::tie(extras.exit_code, extras.signal, extras.peak_memory_bytes, extras.facts);
  std::tie(record.benchmark, record.code) = std::tie(extras.benchmark, extras.code);
  add_notices(record.notices, extras.notices);
  if (options.separate_passes && choice_.profilers.size() > 1)
    record.notices.push_back(notice(NoticeCause::passes_in_session));

  const bool is_repeated = repetitions_ > 0 && repeats_.sum;
  StretchSum& whole = is_repeated ? repeats_ : own_;
  record.runs = is_repeated ? repetitions_ : 1;
  whole.add_times_to(record);
  timed_.add_times_to(record);
  const auto iterations = static_cast<double>(benchmark_.iterations);
  const bool is_timed = iterations > 0 && timed_.sum;
  if (iterations > 0) {
    benchmark_.cpu_time_ns =
        is_timed ? static_cast<double>(timed_.cpu_ns) / iterations : benchmark_.real_time_ns;
    record.benchmark = {benchmark_};
    record.facts.goes_by_real_time = true;
  }
  capture::Capture& capture = whole.sum->capture();
  if (is_timed) {
    capture.take_timed_loop_from(timed_.sum->capture(), iterations);
  } else if (timed_.sum) {
    capture.absorb(timed_.sum->capture());
  }
  finished.part = {capture.name(path), std::move(output), is_timed ? benchmark_.iterations : 0};
  return finished;
}

}  // namespace caseprof::runner::session
