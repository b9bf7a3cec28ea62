#include "capture/capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/main_thread.hpp"
#include "analysis/own_code.hpp"
#include "analysis/per_iteration.hpp"
#include "capture/distortion.hpp"
#include "capture/profile_files.hpp"
#include "symbols/debuginfod.hpp"

namespace caseprof::capture {
namespace {

// A process that was already running cannot be repeated.
void advise_for_attachment(results::Notices& notices) {
  for (results::Notice& each : notices) {
    if (each.code == results::NoticeCode::few_samples) each = notice(results::NoticeCause::short_attachment);
  }
}

void store_found(const NamedProfiles& named, profile::Profile profile,
                 const std::filesystem::path& case_folder, const results::CaseRecord& record,
                 results::ProfileSummary& summary) {
  const Choice& choice = named.choice;
  profile.duration_ns = record.wall_ns;
  profile = analysis::led_by_case_thread(std::move(profile));
  // A file passed on by itself must still say what it leaves out.
  if (choice.fold_builtins) profile = analysis::without_builtins(std::move(profile));
  if (summary.timed_loop_only) {
    profile.notes.emplace_back("Only the benchmark's timed loop, without its set-up and paused time.");
    analysis::add_costs_per_iteration(named.iterations, record.benchmark, profile, summary);
  } else if (!record.benchmark.empty()) {
    profile.notes.emplace_back("The whole benchmark, with its set-up and paused time.");
  }
  if (choice.current_thread_only) profile.notes.emplace_back("Only one thread was profiled.");
  if (const auto& runs = record.section_runs; runs && runs->count > 1) {
    profile.notes.push_back(runs->number == 0 ? fmt::format("The sum of {} runs.", runs->count)
                                              : fmt::format("Only run {} of the section.", runs->number));
  }
  if (record.status != results::Status::passed) {
    profile.notes.push_back("Status: " + std::string(results::name_of(record.status)) + ".");
  }
  results::add_new_texts(profile.notes, sentences_of(summary.notices));
  store_profile(case_folder, std::move(profile), record.id.name, choice, summary);
}

}  // namespace

template <typename Step>
void Capture::attempt(Part& part, Step step) {
  if (!part.failure.empty()) return;
  try {
    step();
  } catch (const std::runtime_error& error) {
    part.profiler.reset();
    part.failure = "no " + part.name + " profile: " + error.what();
  }
}

Capture::Capture(record::Recording& recording, const record::Window& window, Choice choice)
    : choice_(std::move(choice)) {
  if (choice_.asks_debuginfod) symbols::use_debuginfod();
  recording.source<record::CpuSamples>().choose(choice_.settings.engine);
  for (const std::string& name : choice_.profilers) {
    Part& part = parts_.emplace_back(Part{name});
    attempt(part, [&] {
      part.profiler = profilers::prepare_profiler(name, {recording, window, choice_.settings});
    });
  }
  for (Part& part : parts_) attempt(part, [&] { part.profiler->start(); });
}

std::vector<std::string> Capture::failures() const {
  std::vector<std::string> sentences;
  for (const Part& part : parts_) {
    if (!part.profiler) sentences.push_back(part.failure);
  }
  return sentences;
}

void Capture::stop(const profilers::Charge& charge) {
  for (Part& part : parts_) attempt(part, [&] { part.profiler->stop(charge); });
}

void Capture::absorb(const Capture& earlier) {
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    const Part& earlier_part = earlier.parts_.at(index);
    if (!earlier_part.profiler) part = {part.name, nullptr, earlier_part.failure};
    attempt(part, [&] { part.profiler->absorb(*earlier_part.profiler); });
  }
}

void Capture::take_timed_loop_from(Capture& timed, double iterations) {
  iterations_ = iterations;
  for (Part& part : timed.parts_) {
    part.is_of_timed_loop = true;
    std::swap(*std::ranges::find(parts_, part.name, &Part::name), part);
  }
}

NamedProfiles Capture::name(const std::filesystem::path& case_folder) {
  std::vector<profilers::Findings> findings;
  for (Part& part : parts_) {
    // Not an attempt: a failure to write, such as a full disk, is the whole case's.
    findings.push_back(part.profiler
                           ? part.profiler->write(case_folder)
                           : profilers::Findings{
                                 {}, {.notices = {notice(results::NoticeCode::not_recorded, part.failure)}}});
    findings.back().summary.profiler = part.name;
    findings.back().summary.timed_loop_only = part.is_of_timed_loop;
  }
  return {choice_, std::move(findings), iterations_};
}

void NamedProfiles::write(const std::filesystem::path& case_folder, results::CaseRecord& record) && {
  name_distortions(findings, record);
  for (profilers::Findings& found : findings) {
    if (results::is_failure(record.status) && !found.diagnosis.empty())
      record.reason += '\n' + found.diagnosis;
    if (choice.is_attached) advise_for_attachment(found.summary.notices);
    if (found.profile) store_found(*this, std::move(*found.profile), case_folder, record, found.summary);
    record.profiles.push_back(std::move(found.summary));
  }
}

}  // namespace caseprof::capture
