#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Trouble as a value. Behaviour reads the code; only notice_table.cpp has the words.
namespace caseprof::results {

// What is wrong with a result. docs/results.md explains each.
enum class NoticeCode : std::uint8_t {
  other,
  few_samples,
  slowed,
  lost_samples,
  unsampled,
  truncated,
  unnamed,
  incomplete,
  not_recorded,
  distorted,
  shortened,
  mismatched_spans,
  whole_case,
  not_repeated,
  partial_sum,
  inexact,
  framework,
};

// Why. Each belongs to one code, and has one sentence.
enum class NoticeCause : std::uint8_t {
  none,  // the detail is the whole sentence
  // few_samples
  short_case,
  short_case_at_tick_rate,
  short_attachment,
  // slowed
  waits_for_recorder,
  // lost_samples
  full_buffers,
  // unsampled
  kernel_hidden,
  timer_engine,
  short_threads,
  process_exit,
  short_waits,
  not_found,
  // truncated
  deep_stack,
  large_stack,
  small_stack_copy,
  absent_page,
  no_unwind_tables,
  generated_code,
  unreadable_code,
  unknown_caller,
  variable_frame,
  stack_refused,
  python_frames,
  // unnamed
  hidden_mappings,
  // incomplete
  missed_samples,
  missed_allocations,
  missed_calls,
  missed_spans,
  missed_locks,
  no_room_for_calls,
  too_many_span_sites,
  spans_in_handlers,
  dropped_events,
  process_refused,
  left_running,
  // not_recorded
  samples_refused,
  allocations_unseen,
  calls_unseen,
  locks_unseen,
  not_instrumented,
  no_spans,
  counters_refused,
  pass_not_run,
  not_counted,
  // distorted
  other_profiler,
  span_flood,
  mixed_clocks,
  // shortened
  deep_calls,
  many_call_paths,
  long_sequences,
  long_timeline,
  output_lost,
  // mismatched_spans
  mismatch,
  more_mismatches,
  // whole_case
  loop_not_marked,
  session_not_cut,
  not_shared,
  run_again_alone,
  // not_repeated
  input_spent,
  fails_in_one_process,
  fails_again,
  unsafe_to_repeat,
  passes_in_session,
  // partial_sum
  stopped,
  undecided,
  rounds_not_marked,
  rounds_without_profile,
  rounds_mixed,
  files_in_rounds,
  // inexact
  count_varies,
  // other
  shared_sampler,
  uncharged_time,
  pass_differs,
  raw_futexes,
};

struct Notice {
  NoticeCode code = NoticeCode::other;
  NoticeCause cause = NoticeCause::none;
  std::string subject;  // a profiler, file, option or span
  std::string detail;   // what the system or the framework said, as text
  std::int64_t limit = 0;
  // These two add up, over notices that are alike in all else.
  std::int64_t amount = 0;
  std::int64_t whole = 0;  // of which `amount` is a part

  bool is_like(const Notice& other) const;
};
using Notices = std::vector<Notice>;

// Gives `fields` that cause and its code.
Notice notice(NoticeCause cause, Notice fields = {});
// For trouble that its finder words itself, as a framework's does.
Notice notice(NoticeCode code, std::string sentence);

void add_notice(Notices& notices, const Notice& added);
void add_notices(Notices& notices, const Notices& added);
void remove_notices(Notices& notices, NoticeCode code);
// Null if there is none.
const Notice* find_notice(const Notices& notices, NoticeCode code);

// A hint tells how to learn more. Nothing is wrong with the result, so it does not count as a warning.
bool is_hint(const Notice& notice);
Notices hints_in(Notices notices);
Notices warnings_in(Notices notices);

std::string sentence_of(const Notice& notice);
std::vector<std::string> sentences_of(const Notices& notices);

// As in case.json. A name from a later release reads as `other` or `none`.
std::string_view name_of(NoticeCode code);
std::string_view name_of(NoticeCause cause);
NoticeCode notice_code_named(std::string_view name);
NoticeCause notice_cause_named(std::string_view name);

// With fewer, a share of one half is uncertain by more than ten points at two standard deviations.
inline constexpr std::int64_t enough_samples = 100;

}  // namespace caseprof::results
