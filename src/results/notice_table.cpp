// The names and the words of every notice.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "results/notice.hpp"
#include "text/quantity.hpp"

namespace caseprof::results {
namespace {

struct CodeRow {
  NoticeCode code;
  std::string_view name;
  bool is_hint = false;
};

constexpr auto code_rows = std::to_array<CodeRow>({
    {NoticeCode::other, "other"},
    {NoticeCode::few_samples, "few_samples", true},
    {NoticeCode::slowed, "slowed", true},
    {NoticeCode::lost_samples, "lost_samples"},
    {NoticeCode::unsampled, "unsampled"},
    {NoticeCode::truncated, "truncated"},
    {NoticeCode::unnamed, "unnamed"},
    {NoticeCode::incomplete, "incomplete"},
    {NoticeCode::not_recorded, "not_recorded"},
    {NoticeCode::distorted, "distorted"},
    {NoticeCode::shortened, "shortened"},
    {NoticeCode::mismatched_spans, "mismatched_spans"},
    {NoticeCode::whole_case, "whole_case"},
    {NoticeCode::not_repeated, "not_repeated"},
    {NoticeCode::partial_sum, "partial_sum"},
    {NoticeCode::inexact, "inexact", true},
    {NoticeCode::framework, "framework"},
});

constexpr std::string_view nanoseconds = "nanoseconds";

struct CauseRow {
  NoticeCode code;
  NoticeCause cause;
  std::string_view name;
  std::string_view sentence;  // with the notice's fields, and {share} for its amount of its whole
  std::string_view unit;      // of those two: `nanoseconds`, a noun to print with them, or nothing
};

constexpr auto cause_rows = std::to_array<CauseRow>({
    {NoticeCode::other, NoticeCause::none, "", "{detail}"},
    {NoticeCode::few_samples, NoticeCause::short_case, "short_case",
     "Too few samples (under 100) for a reliable profile. Give the case more CPU time, with a "
     "--min-time of at least {limit}ms (for a benchmark, a larger --benchmark_min_time), or raise "
     "--frequency. Time spent waiting yields no samples; -p wall shows it."},
    {NoticeCode::few_samples, NoticeCause::short_case_at_tick_rate, "short_case_at_tick_rate",
     "Too few samples (under 100) for a reliable profile. Give the case more CPU time, with a "
     "--min-time of at least {limit}ms (for a benchmark, a larger --benchmark_min_time). Time "
     "spent waiting yields no samples; -p wall shows it."},
    {NoticeCode::few_samples, NoticeCause::short_attachment, "short_attachment",
     "Too few samples (under 100) for a reliable profile. Record for longer or under more load, or"
     " raise --frequency. Time spent waiting yields no samples; -p wall shows it."},
    {NoticeCode::slowed, NoticeCause::waits_for_recorder, "waits_for_recorder",
     "The {subject} profiler made the program wait for {amount} in all, within an elapsed time of "
     "{whole}. For the time that the case takes by itself, leave that profiler out, or put it last"
     " with --separate-passes.",
     nanoseconds},
    {NoticeCode::lost_samples, NoticeCause::full_buffers, "full_buffers",
     "{amount} samples were lost because the buffers were full; their time is under [unsampled]. "
     "Lower --frequency or --jobs, or raise `ulimit -l`."},
    {NoticeCode::unsampled, NoticeCause::kernel_hidden, "kernel_hidden",
     "No sample saw {share} of the {subject} time: it was mostly spent in the kernel, where only "
     "root or CAP_PERFMON may sample."},
    {NoticeCode::unsampled, NoticeCause::timer_engine, "timer_engine",
     "No sample saw {share} of the {subject} time: the timer engine misses program start-up, "
     "threads that end within a few milliseconds, and programs that are static, setuid or started "
     "without LD_PRELOAD. `caseprof doctor` says how to get perf events."},
    {NoticeCode::unsampled, NoticeCause::short_threads, "short_threads",
     "No sample saw {share} of the {subject} time: many threads or processes ended, and each loses"
     " up to one sampling period. Raise --frequency."},
    {NoticeCode::unsampled, NoticeCause::process_exit, "process_exit",
     "No sample saw {share} of the {subject} time: it is system time outside sampling, which ends "
     "before the kernel releases the memory and files of a process that exits. Fewer or smaller "
     "processes cost less; no option shows more of it."},
    {NoticeCode::unsampled, NoticeCause::short_waits, "short_waits",
     "No sample saw {share} of the {subject} time: threads were not running, but their waits ended"
     " before they could be read, as those of a few microseconds do, or on a machine that holds "
     "caseprof up."},
    {NoticeCode::unsampled, NoticeCause::not_found, "not_found",
     "No sample saw {share} of the {subject} time, and caseprof found no cause. The kernel allows "
     "no samples of a child that is execute-only or setuid."},
    {NoticeCode::truncated, NoticeCause::deep_stack, "deep_stack",
     "{share} of the stacks are truncated: they are deeper than what caseprof can read of one "
     "stack."},
    {NoticeCode::truncated, NoticeCause::large_stack, "large_stack",
     "{share} of the stacks are truncated: they are larger than the {limit} KiB that a sample holds."},
    {NoticeCode::truncated, NoticeCause::small_stack_copy, "small_stack_copy",
     "{share} of the stacks are truncated: they are larger than the {limit} KiB that a sample "
     "holds. Raise `ulimit -l` for samples of 64 KiB."},
    {NoticeCode::truncated, NoticeCause::absent_page, "absent_page",
     "{share} of the stacks are truncated: the kernel's copy stops at a page of the stack that is "
     "not in memory, as within a large local array that is never filled. Initialize the array, or "
     "use --engine timer."},
    {NoticeCode::truncated, NoticeCause::no_unwind_tables, "no_unwind_tables",
     "{share} of the stacks are truncated: code in {subject} has neither unwind tables nor frame "
     "pointers. Build it with -fasynchronous-unwind-tables."},
    {NoticeCode::truncated, NoticeCause::generated_code, "generated_code",
     "{share} of the stacks are truncated: they end in generated code that keeps no frame "
     "pointers. Have its generator keep them."},
    {NoticeCode::truncated, NoticeCause::unreadable_code, "unreadable_code",
     "{share} of the stacks are truncated: they end in {subject}, which caseprof could not read."},
    {NoticeCode::truncated, NoticeCause::unknown_caller, "unknown_caller",
     "{share} of the stacks are truncated: a function in {subject} has a return address that lies "
     "in no known code, as when a program switches stacks or writes over one."},
    {NoticeCode::truncated, NoticeCause::variable_frame, "variable_frame",
     "{share} of the stacks are truncated: a function in {subject} waits with alloca or an array "
     "of variable length in its frame, or has only a frame pointer, which the kernel does not show"
     " of a blocked thread."},
    {NoticeCode::truncated, NoticeCause::stack_refused, "stack_refused",
     "The kernel refused to show where some threads were blocked, so that time is under "
     "[truncated]. {detail}"},
    {NoticeCode::truncated, NoticeCause::python_frames, "python_frames",
     "{share} of the stacks are truncated: Python was in the middle of changing its frames, or they "
     "were over 4,000 deep."},
    {NoticeCode::unnamed, NoticeCause::hidden_mappings, "hidden_mappings",
     "Some functions have no names, because the process's mappings could not be read. A process "
     "that has made itself non-dumpable hides them from an ordinary user."},
    {NoticeCode::incomplete, NoticeCause::missed_samples, "missed_samples",
     "The samples miss part of the work: {detail}"},
    {NoticeCode::incomplete, NoticeCause::missed_allocations, "missed_allocations",
     "Allocations were only partly observed: {detail}"},
    {NoticeCode::incomplete, NoticeCause::missed_calls, "missed_calls",
     "Some calls were not counted: {detail}"},
    {NoticeCode::incomplete, NoticeCause::missed_spans, "missed_spans",
     "Some spans were not recorded: {detail}"},
    {NoticeCode::incomplete, NoticeCause::missed_locks, "missed_locks", "Some locks are unseen: {detail}"},
    {NoticeCode::incomplete, NoticeCause::no_room_for_calls, "no_room_for_calls",
     "Some calls were not counted: {amount} found no room. Over {limit} threads were in "
     "instrumented code at once, their stacks filled the shared memory, or signal handlers were "
     "nested deeply. Use fewer threads, or instrument less."},
    {NoticeCode::incomplete, NoticeCause::too_many_span_sites, "too_many_span_sites",
     "{amount} spans and marks are missing: a process can have them at {limit} places."},
    {NoticeCode::incomplete, NoticeCause::spans_in_handlers, "spans_in_handlers",
     "{amount} spans and marks are missing: a signal handler interrupted the recording of another,"
     " or jumped out of it. Keep spans out of signal handlers."},
    {NoticeCode::incomplete, NoticeCause::dropped_events, "dropped_events",
     "The kernel dropped {amount}, so the trace has gaps and its counts are too low. Raise "
     "--buffer-size from {limit} KiB, or choose fewer events with --tracepoint.",
     "event"},
    {NoticeCode::incomplete, NoticeCause::process_refused, "process_refused", "Left out: {detail}"},
    {NoticeCode::incomplete, NoticeCause::left_running, "left_running",
     "The case left {amount} process(es) running. They were not ended, and the profile stops where"
     " the case did."},
    {NoticeCode::not_recorded, NoticeCause::samples_refused, "samples_refused",
     "The kernel allows no samples of this program: it is execute-only, setuid or setgid, or has "
     "file capabilities. Profile a readable copy without these, or run as its owner."},
    {NoticeCode::not_recorded, NoticeCause::allocations_unseen, "allocations_unseen",
     "Allocations were not observed: {detail}"},
    {NoticeCode::not_recorded, NoticeCause::calls_unseen, "calls_unseen", "No calls were counted: {detail}"},
    {NoticeCode::not_recorded, NoticeCause::locks_unseen, "locks_unseen", "All locks are unseen: {detail}"},
    {NoticeCode::not_recorded, NoticeCause::not_instrumented, "not_instrumented",
     "No calls were counted: no function built with -finstrument-functions ran. Add that flag, or "
     "in CMake call caseprof_count_calls(TARGET). The program must not define the "
     "__cyg_profile_func hooks itself."},
    {NoticeCode::not_recorded, NoticeCause::no_spans, "no_spans",
     "No span began. Include <caseprof/caseprof.hpp>, put CASEPROF_SPAN(\"name\"); at the start of"
     " each scope to time, link caseprof::caseprof, and build without CASEPROF_DISABLE."},
    {NoticeCode::not_recorded, NoticeCause::counters_refused, "counters_refused",
     "Some counters are unavailable: {detail}"},
    {NoticeCode::not_recorded, NoticeCause::pass_not_run, "pass_not_run",
     "The pass for the {subject} profiler was not run."},
    {NoticeCode::not_recorded, NoticeCause::not_counted, "not_counted",
     "No instructions were counted, so only its time can be judged: {detail}."},
    {NoticeCode::distorted, NoticeCause::other_profiler, "other_profiler",
     "The {subject} profiler slowed the program by over 5%, which distorts the {detail} profile. "
     "Record them separately, as --separate-passes does."},
    {NoticeCode::distorted, NoticeCause::span_flood, "span_flood",
     "Spans came faster than caseprof could read them. The program waited {amount} in all, which "
     "counts in the spans that were open. Take spans out of the tightest loops.",
     nanoseconds},
    {NoticeCode::distorted, NoticeCause::mixed_clocks, "mixed_clocks",
     "The merged runs were timed by different clocks."},
    {NoticeCode::shortened, NoticeCause::deep_calls, "deep_calls",
     "Calls more than {limit} deep are counted and timed, but listed side by side under {subject},"
     " without their callers."},
    {NoticeCode::shortened, NoticeCause::many_call_paths, "many_call_paths",
     "There are over {limit} call paths. Further calls are counted and timed, but under "
     "[truncated], without their outer callers. Instrument less of the program."},
    {NoticeCode::shortened, NoticeCause::long_sequences, "long_sequences",
     "Some inner steps of {amount} are not listed: {detail} Use fewer spans in recursive or "
     "branching code.",
     "outermost span"},
    {NoticeCode::shortened, NoticeCause::long_timeline, "long_timeline",
     "The timeline is cut after {amount} of {whole} spans and marks. The statistics cover them "
     "all."},
    {NoticeCode::shortened, NoticeCause::output_lost, "output_lost",
     "The end of the case's output is missing from output.log: {detail}."},
    {NoticeCode::mismatched_spans, NoticeCause::mismatch, "mismatch",
     "Mismatched span, {amount}: {subject} {detail}.", "time"},
    {NoticeCode::mismatched_spans, NoticeCause::more_mismatches, "more_mismatches",
     "latency.json lists more of the mismatched spans."},
    {NoticeCode::whole_case, NoticeCause::loop_not_marked, "loop_not_marked",
     "The profile is of the whole case, with its set-up and paused time: {detail}"},
    {NoticeCode::whole_case, NoticeCause::session_not_cut, "session_not_cut",
     "All tests are in this one case, since their process could not reach caseprof. It needs Python's "
     "ctypes and glibc, and LD_PRELOAD and the CASEPROF_ variables in its environment."},
    {NoticeCode::framework, NoticeCause::not_shared, "not_shared",
     "Despite --one-process it ran in a process of its own, so its profile holds the start-up. Its framework "
     "could not select it among others, or did not report it as it ran."},
    {NoticeCode::framework, NoticeCause::run_again_alone, "run_again_alone",
     "The shared process left its result in doubt, so this is of a second run, in a process of its own. What "
     "the first run printed is in [session]."},
    {NoticeCode::not_repeated, NoticeCause::input_spent, "input_spent",
     "{subject} did not repeat the case: its standard input cannot be rewound, and was or may have"
     " been read. Redirect it from a file, or from /dev/null."},
    {NoticeCode::not_repeated, NoticeCause::fails_in_one_process, "fails_in_one_process",
     "The case fails when repeated within one process ({detail}), so --min-time starts a process "
     "for each run, and start-up weighs more."},
    {NoticeCode::not_repeated, NoticeCause::fails_again, "fails_again",
     "The case passed once but fails when run again ({detail}), so despite --min-time the profile "
     "is of the first run alone."},
    {NoticeCode::not_repeated, NoticeCause::unsafe_to_repeat, "unsafe_to_repeat",
     "Despite --separate-passes the profilers shared one execution: a plain command or a fixture "
     "may not be safe to run again."},
    {NoticeCode::not_repeated, NoticeCause::passes_in_session, "passes_in_session",
     "Despite --separate-passes the profilers shared one session. Run it once for each of them, with "
     "-p and -o."},
    {NoticeCode::partial_sum, NoticeCause::stopped, "stopped",
     "Only the rounds that had finished when caseprof stopped are kept."},
    {NoticeCode::partial_sum, NoticeCause::undecided, "undecided",
     "caseprof stopped before this case was decided."},
    {NoticeCode::partial_sum, NoticeCause::rounds_not_marked, "rounds_not_marked",
     "The timed loop could not be marked in {amount} of {whole} rounds. The times and profiles are"
     " the sum of the others; rounds/ has them all."},
    {NoticeCode::partial_sum, NoticeCause::rounds_without_profile, "rounds_without_profile",
     "Some rounds have no {subject} profile, so this one leaves them out."},
    {NoticeCode::partial_sum, NoticeCause::rounds_mixed, "rounds_mixed",
     "Some rounds profiled the timed loop and others the whole case, and this profile mixes them."},
    {NoticeCode::partial_sum, NoticeCause::files_in_rounds, "files_in_rounds",
     "The {subject} files are kept for each round only."},
    {NoticeCode::inexact, NoticeCause::count_varies, "count_varies",
     "The count of instructions does not repeat, so it is not exact. Threads, clocks and random seeds do "
     "that."},
    {NoticeCode::other, NoticeCause::shared_sampler, "shared_sampler",
     "A process has one sampler, and it was already running at {limit} Hz."},
    {NoticeCode::other, NoticeCause::uncharged_time, "uncharged_time",
     "The samples hold more CPU time than the kernel charged to the case, as happens when a parent"
     " ignores SIGCHLD. The profile keeps them all; the case's CPU time is too low."},
    {NoticeCode::other, NoticeCause::pass_differs, "pass_differs",
     "The pass for the {subject} profiler ended differently: {detail}."},
    {NoticeCode::other, NoticeCause::raw_futexes, "raw_futexes",
     "Threads also waited on raw futexes, as std::future and the locks of Rust and Abseil do. Any contention "
     "there is "
     "unseen; -p wall shows the waiters."},
});

// An enumerator is the place of its row.
template <typename Rows, typename Key>
constexpr bool is_in_order(const Rows& rows, Key key, auto last) {
  std::size_t place = 0;
  for (const auto& row : rows) {
    if (static_cast<std::size_t>(row.*key) != place++) return false;
  }
  return rows.back().*key == last;
}
static_assert(is_in_order(code_rows, &CodeRow::code, NoticeCode::framework));
static_assert(is_in_order(cause_rows, &CauseRow::cause, NoticeCause::raw_futexes));

const CodeRow& row_of(NoticeCode code) { return code_rows.at(static_cast<std::size_t>(code)); }
const CauseRow& row_of(NoticeCause cause) { return cause_rows.at(static_cast<std::size_t>(cause)); }

std::string amount_text(std::int64_t amount, std::string_view unit) {
  if (unit == nanoseconds) return text::format_time(amount);
  return unit.empty() ? text::format_quantity(static_cast<double>(amount), "count")
                      : text::counted(amount, unit);
}

}  // namespace

Notice notice(NoticeCause cause, Notice fields) {
  fields.code = row_of(cause).code;
  fields.cause = cause;
  return fields;
}

bool is_hint(const Notice& notice) { return row_of(notice.code).is_hint; }

std::string sentence_of(const Notice& notice) {
  const CauseRow& row = row_of(notice.cause);
  const std::string share =
      text::format_share(static_cast<double>(notice.amount), static_cast<double>(notice.whole));
  return fmt::format(fmt::runtime(row.sentence), fmt::arg("subject", notice.subject),
                     fmt::arg("detail", notice.detail), fmt::arg("limit", notice.limit),
                     fmt::arg("amount", amount_text(notice.amount, row.unit)),
                     fmt::arg("whole", amount_text(notice.whole, row.unit)), fmt::arg("share", share));
}

std::string_view name_of(NoticeCode code) { return row_of(code).name; }
std::string_view name_of(NoticeCause cause) { return row_of(cause).name; }

NoticeCode notice_code_named(std::string_view name) {
  const auto* found = std::ranges::find(code_rows, name, &CodeRow::name);
  return found == code_rows.end() ? NoticeCode::other : found->code;
}

NoticeCause notice_cause_named(std::string_view name) {
  const auto* found = std::ranges::find(cause_rows, name, &CauseRow::name);
  return found == cause_rows.end() ? NoticeCause::none : found->cause;
}

}  // namespace caseprof::results
