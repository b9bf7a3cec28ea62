#include "capture/capture.hpp"

#include "profile/totals.hpp"
#include "results/result_folder.hpp"

namespace caseprof::capture {
namespace {

void summarize(const profile::Profile& profile, results::ProfileSummary& summary) {
  const profile::Metric& metric = profile.metrics()[profile.default_metric];
  summary.metric = metric.name;
  summary.unit = metric.unit;
  summary.total = profile.total(profile.default_metric);
  for (const profile::FunctionTotal& function : profile::function_totals(profile, profile.default_metric)) {
    if (function.name == profile::unsampled_frame || function.self == 0) continue;
    summary.hottest_function = function.name;
    summary.hottest_self = function.self;
    break;
  }
}

}  // namespace

Capture::Capture(record::Recording& recording, const record::Window& window, Choice choice)
    : choice_(std::move(choice)) {
  for (const std::string& name : choice_.profilers) {
    profilers_.push_back(profilers::prepare_profiler(name, {recording, window, choice_.settings}));
  }
  for (const auto& profiler : profilers_) profiler->start();
}

void Capture::stop(const os::Usage& usage) {
  usage_ = usage;
  for (const auto& profiler : profilers_)
    profiler->stop({usage.wall.count(), usage.cpu().count(), usage.system.count()});
}

void Capture::write(const std::filesystem::path& case_folder, results::CaseRecord& record) {
  record.wall_ns = usage_.wall.count();
  record.user_ns = usage_.user.count();
  record.system_ns = usage_.system.count();
  record.peak_memory_bytes = usage_.peak_memory_bytes;
  for (std::size_t index = 0; index < profilers_.size(); ++index) {
    auto [profile, summary] = profilers_[index]->write(case_folder);
    summary.profiler = choice_.profilers[index];
    if (profile) {
      profile->duration_ns = usage_.wall.count();
      // A file passed on by itself must still say that it is not the profile of a whole, good run.
      if (record.status != results::Status::passed) {
        profile->notes.push_back("Status: " + std::string(results::name_of(record.status)) + ".");
      }
      profile->notes.insert(profile->notes.end(), summary.warnings.begin(), summary.warnings.end());
      summarize(*profile, summary);
      const auto files = results::store_profile(case_folder, summary.profiler, *profile, record.id.name);
      summary.files.insert(summary.files.begin(), files.begin(), files.end());
    }
    record.profiles.push_back(std::move(summary));
  }
}

}  // namespace caseprof::capture
