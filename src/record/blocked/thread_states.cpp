#include "record/blocked/thread_states.hpp"

#include <sys/stat.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <numeric>

#include "os/clock.hpp"
#include "os/error.hpp"
#include "os/newer_calls.hpp"
#include "os/proc.hpp"
#include "os/process_state.hpp"

namespace caseprof::record {
namespace {

// A pause is at least this many times the usual cost of a round.
constexpr std::int64_t pause_per_cost = 29;
constexpr std::int64_t rounds_averaged = 16;
// An idle thread rests between looks for a part of the time that it has been idle, the longer the more
// threads there are.
constexpr std::int64_t idleness_per_rest = 8;
constexpr std::int64_t rest_per_thread_ns = 100'000;
constexpr std::int64_t usual_lateness_ns = 10'000'000;
constexpr std::int64_t process_search_interval_ns = 50'000'000;

// The kernel counts a process's threads among the links of this folder.
std::size_t listed_thread_count(pid_t pid) {
  struct stat folder {};
  return ::stat(os::proc_path(pid, "task").c_str(), &folder) == 0 ? folder.st_nlink - 2 : 0;
}

}  // namespace

ThreadStates::ThreadStates(Recording& recording)
    : recording_(recording),
      reader_(recording),
      timer_(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)),
      kernel_lists_children_(::access("/proc/thread-self/children", R_OK) == 0) {
  if (!timer_) throw os::system_error("cannot create a timer");
  const auto own_counts = TaskFiles(::getpid(), os::own_thread_id()).counts();
  if (!own_counts && errno == EMFILE) throw os::system_error("cannot tell when threads wait", EMFILE);
  if (own_counts.value_or(SchedulerCounts{}).turns == 0) {
    throw os::Error(
        "cannot tell when threads wait: this kernel keeps no /proc/PID/schedstat. Use one built with "
        "CONFIG_SCHED_INFO, or leave out the wall profiler.");
  }
}

void ThreadStates::subscribe(StretchListener& listener, int frequency_hz) {
  listeners_.push_back(&listener);
  if (listeners_.size() > 1) return poll(Round::complete);
  period_ns_ = os::ns_per_second / frequency_hz;
  poll(Round::first);
}

void ThreadStates::unsubscribe(StretchListener& listener) {
  if (std::erase(listeners_, &listener) > 0 && listeners_.empty()) set_timer(0);
}

void ThreadStates::follow(const Target& target) {
  Process& process = processes_[target.pid];
  process.with_children = target.with_children;
  if (target.with_children) {
    families_.push_back(target.pid);
    orphans_.watch(target.pid);
  }
  if (listeners_.empty()) return;
  poll(Round::first);
  // Where it is held is none of the program's doing.
  if (const auto held = processes_.find(target.pid); target.is_held && held != processes_.end()) {
    for (auto& [tid, thread] : held->second.threads) thread.block.reset();
    held->second.code = {};
  }
}

void ThreadStates::pump() {
  if (!listeners_.empty() && os::now_ns() >= due_ns_) poll(Round::routine);
}

void ThreadStates::release() {
  if (!listeners_.empty()) catch_up();
  processes_.clear();
  families_.clear();
  orphans_ = {};
  set_timer(0);
}

void ThreadStates::poll(Round round) {
  const std::int64_t cpu_before_ns = os::now_ns(CLOCK_THREAD_CPUTIME_ID);
  previous_round_ns_ = std::exchange(round_ns_, os::now_ns());
  std::vector<pid_t> children = orphans_and_unlisted(round);
  for (auto& [pid, process] : processes_) poll_process(pid, process, round, children);
  while (!children.empty()) {
    const pid_t pid = children.back();
    children.pop_back();
    if (pid == ::getpid()) continue;  // a target started caseprof
    const auto [child, is_new] = processes_.try_emplace(pid, Process{.with_children = true});
    if (is_new) poll_process(child->first, child->second, round, children);
  }
  std::erase_if(processes_, [](const auto& entry) { return entry.second.threads.empty(); });

  longest_rest_ns_ = 0;
  for (const auto& [pid, process] : processes_)
    longest_rest_ns_ += rest_per_thread_ns * std::ssize(process.threads);
  if (round == Round::routine) {
    // Opening a large file for the first time says nothing of the rounds to come.
    const std::int64_t cost_ns =
        std::min(os::now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns, 4 * usual_cost_ns_ + period_ns_ / 4);
    usual_cost_ns_ += (cost_ns - usual_cost_ns_) / rounds_averaged;
  }
  pause_ns_ = std::max(period_ns_, usual_cost_ns_ * pause_per_cost);
  // At random, so as not to fall in step with the program.
  set_timer(processes_.empty() ? 0
                               : std::uniform_int_distribution(pause_ns_ / 2, pause_ns_ * 3 / 2)(jitter_));
}

// Zero stops it. Either way it is no longer readable.
void ThreadStates::set_timer(std::int64_t pause_ns) {
  due_ns_ = os::now_ns() + pause_ns;
  const itimerspec time{.it_value = {pause_ns / os::ns_per_second, pause_ns % os::ns_per_second}};
  ::timerfd_settime(timer_.get(), 0, &time, nullptr);
}

std::vector<pid_t> ThreadStates::orphans_and_unlisted(Round round) {
  if (kernel_lists_children_) return orphans_.listed();
  if (round == Round::routine && round_ns_ < next_search_ns_) return {};
  next_search_ns_ = round_ns_ + process_search_interval_ns;
  std::vector<pid_t> found = orphans_.searched();
  for (const pid_t pid : families_)
    std::ranges::copy(os::other_descendants_of(pid), std::back_inserter(found));
  return found;
}

void ThreadStates::poll_process(pid_t pid, Process& process, Round round, std::vector<pid_t>& children) {
  bool any_ran = false;
  bool any_gone = false;
  for (auto entry = process.threads.begin(); entry != process.threads.end();) {
    Thread& thread = entry->second;
    const Activity activity =
        round != Round::routine || is_due(thread) ? look_at(process, thread) : Activity::none;
    any_ran |= activity == Activity::ran;
    any_gone |= activity == Activity::gone;
    if (activity == Activity::ran && process.with_children)
      std::ranges::copy(thread.files.children(), std::back_inserter(children));
    entry = activity == Activity::gone ? process.threads.erase(entry) : std::next(entry);
  }
  // A thread leaves its children to the first of the others.
  if (any_gone && process.with_children)
    std::ranges::copy(TaskFiles(pid, pid).children(), std::back_inserter(children));
  if (process.threads.empty() ||
      ((any_ran || any_gone) && listed_thread_count(pid) != process.threads.size()))
    find_threads(pid, process, round, children);
}

void ThreadStates::find_threads(pid_t pid, Process& process, Round round, std::vector<pid_t>& children) {
  for (const pid_t tid : os::threads_of(pid)) {
    if (process.threads.contains(tid)) continue;
    Thread thread{{pid, tid}};
    const auto counts = thread.files.counts();
    if (!counts) continue;
    thread.seen_ns = os::now_ns();
    if (round == Round::first) {
      thread.counts = *counts;
    } else {
      thread.seen_ns = std::min(thread.seen_ns - counts->running_ns - counts->runnable_ns,
                                std::midpoint(previous_round_ns_, round_ns_));
    }
    thread.changed_ns = round_ns_;
    if (look_at(process, thread) == Activity::gone) continue;
    if (process.with_children) std::ranges::copy(thread.files.children(), std::back_inserter(children));
    thread.files.keep_only_counts();
    process.threads.emplace(tid, std::move(thread));
  }
}

bool ThreadStates::is_due(const Thread& thread) const {
  if (std::ranges::count(recording_.targets(), thread.files.tid(), &Target::pid) > 0) return true;
  const std::int64_t idle_ns = thread.seen_ns - thread.changed_ns;
  return round_ns_ - thread.seen_ns >= std::min(idle_ns / idleness_per_rest, longest_rest_ns_);
}

ThreadStates::Activity ThreadStates::look_at(Process& process, Thread& thread) {
  TaskFiles& files = thread.files;
  const auto counts = files.counts();
  const std::int64_t time_ns = os::now_ns();
  const bool is_unchanged = counts == thread.counts;
  const bool is_wanted = std::ranges::any_of(
      listeners_, [&](const StretchListener* listener) { return listener->wants(files.pid(), files.tid()); });
  const bool is_settled = is_unchanged && (thread.block || thread.has_ended || !is_wanted);
  const bool had_ended = thread.has_ended;
  Stretch stretch{.pid = files.pid(),
                  .tid = files.tid(),
                  .start_ns = thread.seen_ns,
                  .end_ns = time_ns,
                  .at_start = thread.block,
                  .is_one_block = is_unchanged && thread.block,
                  .reach_ns = pause_ns_ + longest_rest_ns_ + usual_lateness_ns};

  if (!is_settled) {
    thread.changed_ns = time_ns;
    thread.block.reset();
  }
  // Another thread may rename it, most likely soon after starting it.
  if (!is_settled || time_ns - thread.named_ns > thread.named_ns - thread.changed_ns) {
    const auto status = files.status();
    thread.named_ns = time_ns;
    thread.has_ended = !counts || !status || status->has_ended();
    if (is_settled) files.keep_only_counts();
    if (status) set_name(process, thread, status->name);
    if (!is_settled && is_wanted && !thread.has_ended && !status->is_running())
      thread.block = reader_.read(files, *counts, *status, process.code);
  }
  // A section's process permits the reading only once its section has been granted.
  if (stretch.is_one_block && is_wanted && thread.block->extent == Block::Extent::refused) {
    const auto status = files.status();
    if (const auto block = status ? reader_.read(files, *counts, *status, process.code) : std::nullopt)
      stretch.at_start = thread.block = block;
  }
  // A new thread that has had a CPU only once is still in its first wait, however late it is found.
  if (thread.block && thread.counts.turns == 0 && counts->turns == 1) {
    stretch.at_start = thread.block;
    stretch.reach_ns = time_ns - stretch.start_ns;
  }
  if (counts) {
    // They start afresh when a thread takes the main one's id by executing a program.
    stretch.running_ns = std::max<std::int64_t>(counts->running_ns - thread.counts.running_ns, 0);
    stretch.runnable_ns = std::max<std::int64_t>(counts->runnable_ns - thread.counts.runnable_ns, 0);
    thread.counts = *counts;
  }
  stretch.thread = thread.label;
  stretch.at_end = thread.block;
  if (thread.has_ended) {
    stretch.end_ns = std::midpoint(stretch.start_ns, stretch.end_ns);
    stretch.at_end = stretch.at_start;
  }
  thread.seen_ns = time_ns;
  if (!had_ended && thread.label != profile::ThreadId::unknown) {
    for (StretchListener* listener : listeners_) listener->on_stretch(stretch);
  }
  if (!counts) return Activity::gone;
  return is_settled ? Activity::none : Activity::ran;
}

void ThreadStates::set_name(Process& process, Thread& thread, const std::string& name) {
  if (thread.label != profile::ThreadId::unknown && name == thread.name) return;
  thread.name = name;
  if (thread.files.tid() == thread.files.pid()) process.name = name;
  thread.label = recording_.threads().intern({thread.files.pid(), thread.files.tid(), process.name, name});
}

}  // namespace caseprof::record
