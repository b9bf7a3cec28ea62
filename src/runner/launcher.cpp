#include "runner/launcher.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "os/clock.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "os/short_turns.hpp"
#include "text/quantity.hpp"

namespace caseprof::runner {
namespace {

using namespace std::chrono_literals;
using results::Status;

// Like pump_until, but the time for which caseprof is stopped, as by Ctrl-Z, does not count. `time` becomes
// the later timeout once that is due.
std::optional<int> pump_for(record::Recording& recording, std::span<const int> descriptors,
                            std::optional<std::chrono::nanoseconds>& time,
                            const std::optional<suites::LaterTimeout>& later,
                            const std::filesystem::path& output_file) {
  if (!time && !later) return recording.pump_until(descriptors, std::nullopt);
  constexpr std::int64_t step_ns = 50'000'000;
  for (std::int64_t left_ns = time.value_or(std::chrono::nanoseconds::max()).count(); left_ns > 0;) {
    const std::int64_t start_ns = os::now_ns();
    if (const auto ready = recording.pump_until(descriptors, start_ns + std::min(left_ns, step_ns)))
      return ready;
    if (later && later->is_due(output_file)) {
      time = later->time > 0ns ? std::optional(later->time) : std::nullopt;
      return pump_for(recording, descriptors, time, std::nullopt, output_file);
    }
    left_ns -= std::min(os::now_ns() - start_ns, 2 * step_ns);
  }
  return std::nullopt;
}

suites::Verdict verdict_for(process::EndedBy cause, std::chrono::nanoseconds timeout) {
  switch (cause) {
    case process::EndedBy::order:
      return {Status::timeout, "still running after " + text::format_time(timeout.count())};
    case process::EndedBy::interrupt:
      return interruption();
    case process::EndedBy::loss_of_keeper:
      return {Status::crashed, "its parent process, which watches over it for caseprof, was killed"};
    default:
      return {};
  }
}

}  // namespace

suites::Verdict interruption() { return {Status::interrupted, "caseprof was interrupted"}; }

Outcome Launcher::run(os::Command command, process::Input input, const Log& log, record::Recording& recording,
                      std::optional<std::chrono::nanoseconds> timeout,
                      const std::optional<std::filesystem::path>& pid_file,
                      const std::optional<suites::LaterTimeout>& later_timeout) {
  recording.prepare(command);
  os::Descriptor output = os::create_file(log.file);
  if (log.is_measured) ::fcntl(output.get(), F_SETFL, 0);
  process::HeldChild held = keeper_.spawn_held(command, input, std::move(output));
  // The program waits for each answer, and so does each child that it forks.
  const os::ShortTurns prompt;
  recording.follow({.pid = held.pid(), .is_held = true});
  process::RunningChild child = std::move(held).release();
  if (pid_file) os::write_file_atomically(*pid_file, fmt::format("{}\n", child.pid()));

  Outcome outcome;
  const os::Latch& interrupt = os::interrupt_latch();
  if (pump_for(recording, std::array{child.descriptor(), interrupt.descriptor()}, timeout, later_timeout,
               log.file) != child.descriptor()) {
    child.end_tree();
    recording.pump_until(std::array{child.descriptor()}, std::nullopt);
  }
  try {
    outcome.ending = child.wait(&interrupt);
  } catch (const os::Error& error) {
    outcome.start_failure = error.what();
  }
  outcome.verdict = outcome.start_failure ? suites::Verdict{Status::failed, *outcome.start_failure}
                                          : verdict_for(outcome.ending.cause, timeout.value_or(0ns));
  recording.release();
  return outcome;
}

os::Exit Launcher::run_listing(const os::Command& command, const std::filesystem::path& output_file,
                               record::Recording& recording,
                               std::optional<std::chrono::nanoseconds> case_timeout) {
  // A short --timeout is meant for the cases, and a large program may need longer just to start.
  const auto timeout = case_timeout > 0ns
                           ? std::optional(std::max<std::chrono::nanoseconds>(*case_timeout, 10s))
                           : std::nullopt;
  const Outcome outcome = run(command, process::Input::empty, {output_file}, recording, timeout);
  if (outcome.start_failure) throw os::Error(*outcome.start_failure);
  if (outcome.ending.cause == process::EndedBy::interrupt) throw os::Interrupted();
  if (outcome.ending.cause == process::EndedBy::order) {
    throw os::Error(
        fmt::format("cannot list the cases: `{}` was still running after {}. Raise --timeout, or run the "
                    "program as one case with --framework command.",
                    os::shell_line(command), text::format_time(timeout.value_or(0ns).count())));
  }
  if (outcome.ending.log_error != 0) {
    throw os::Error(fmt::format(
        "cannot write the list of cases to {}: {}. Set TMPDIR to a writable folder with free space.",
        output_file.string(), os::describe_errno(outcome.ending.log_error)));
  }
  return outcome.ending.exit;
}

}  // namespace caseprof::runner
