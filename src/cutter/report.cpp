#include "cutter/report.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "client/bindings.hpp"
#include "probe/guards/host.hpp"
#include "probe/guards/passing_host.hpp"
#include "probe/variables.hpp"

#pragma weak caseprof_internal_report

std::string_view caseprof::probe::host::library_name() { return "libcaseprof-cutter.so"; }

namespace caseprof::cutter {
namespace {

constexpr std::size_t letters_before_path = 2;

// Copies, since a program may write its title over its environment. Empty until the report is open.
char kept_settings[PATH_MAX];
char log_path[PATH_MAX];

std::string_view settings() {
  const char* found = kept_settings[0] != '\0' ? kept_settings : probe::find_variable(wire::report_variable);
  const std::string_view text = found != nullptr ? found : "";
  return text.size() > letters_before_path && text.size() < PATH_MAX ? text : "";
}

std::string_view report_path() {
  std::string_view path = settings();
  path.remove_prefix(std::min(path.size(), letters_before_path));
  return path;
}

// What a test has printed belongs to it, whenever its buffer would have filled. Another thread may hold the
// lock for ever.
void flush_output() {
  if (::ftrylockfile(stdout) != 0) return;
  ::fflush_unlocked(stdout);
  ::funlockfile(stdout);
}

}  // namespace

bool is_routed(wire::ReportRoute route) { return settings().starts_with(static_cast<char>(route)); }

bool is_report(const char* path) { return path != nullptr && *path != '\0' && report_path() == path; }

void open_report() {
  if (kept_settings[0] != '\0' || settings().empty()) return;
  const std::string_view given = settings();
  std::ranges::copy(given, kept_settings);
  std::snprintf(log_path, sizeof log_path, "%s%s", report_path().data(), wire::report_log_suffix);
  probe::leave_environment(given.data());
}

void add_to_report(std::string_view text, Piece piece) {
  if (kept_settings[0] == '\0' || caseprof_internal_report == nullptr) return;
  const int saved_errno = errno;
  flush_output();
  caseprof_internal_report(text.data(), text.size(), piece == Piece::flushed ? log_path : nullptr,
                           kept_settings[1] == static_cast<char>(wire::CutPace::waits));
  errno = saved_errno;
}

}  // namespace caseprof::cutter
