#include "capture/distortion.hpp"

#include <algorithm>

namespace caseprof::capture {
namespace {

bool is_notable(std::int64_t ns, std::int64_t least_ns, std::int64_t one_in, std::int64_t whole_ns) {
  return ns >= std::max(least_ns, whole_ns / one_in);
}

bool distorts(const profilers::Findings& cause, profilers::Timing timing, const results::CaseRecord& record) {
  if (timing == profilers::Timing::none) return false;
  if (is_notable(cause.added_ns, 200'000, 20, record.cpu_ns() > 0 ? record.cpu_ns() : record.wall_ns))
    return true;
  if (timing == profilers::Timing::elapsed) return is_notable(cause.waited_ns, 1'000'000, 20, record.wall_ns);
  // Waiting takes no CPU time, but a program that mostly waits has cold caches, and its threads meet
  // otherwise.
  return is_notable(cause.waited_ns, 20'000'000, 2, record.wall_ns);
}

}  // namespace

void name_distortions(std::span<profilers::Findings> findings, results::CaseRecord& record) {
  for (const profilers::Findings& cause : findings) {
    const std::string& name = cause.summary.profiler;
    if (is_notable(cause.waited_ns, 5'000'000, 5, record.wall_ns)) {
      record.notices.push_back(notice(results::NoticeCause::waits_for_recorder,
                                      {.subject = name, .amount = cause.waited_ns, .whole = record.wall_ns}));
    }
    for (profilers::Findings& other : findings) {
      results::ProfileSummary& summary = other.summary;
      const bool has_result = other.profile || !summary.files.empty();
      if (&other == &cause || !has_result ||
          !distorts(cause, profilers::traits_of(summary.profiler).timing, record))
        continue;
      summary.distorted_by.push_back(name);
      summary.notices.push_back(
          notice(results::NoticeCause::other_profiler, {.subject = name, .detail = summary.profiler}));
    }
  }
}

}  // namespace caseprof::capture
