#include "client/sections.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <cstring>
#include <ctime>

#include "client/helper.hpp"
#include "client/name_set.hpp"
#include "client/switches.hpp"
#include "client/trouble.hpp"
#include "client/usage.hpp"
#include "probe/calls/call_hooks.hpp"
#include "probe/python/interpreter.hpp"
#include "probe/stand_down.hpp"
#include "probe/system_call.hpp"
#include "probe/thread_clock.hpp"
#include "probe/thread_timers.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::client {
namespace {

using probe::system_call;
using wire::EndSection;
using wire::SectionAnswer;

constexpr std::size_t longest_name = 4000;

// Indexed like the channel's windows. The other members are written before `handle` and read before it is
// cleared; the recorder gives a window to one section at a time.
struct OpenSection {
  std::atomic<caseprof_section> handle;
  std::atomic<std::uint64_t> scope;  // of a scoped section: its name and thread, hashed
  pid_t only_thread;                 // zero for all
  bool is_strict;
  wire::Usage at_start;
};

constinit OpenSection open_sections[wire::max_open_sections]{};
std::atomic<std::size_t> windows_used;
std::atomic<std::uint32_t> sections_begun;
std::atomic<bool> sections_are_off;
std::atomic<bool> some_names_are_done;
// Other threads go on meanwhile, and find their sections ended for them.
std::atomic<bool> is_exiting;
NameSet names_done;
std::int64_t executed_ns;

// A handle names its link, so that a forked child does not end its parent's section.
caseprof_section new_handle(std::size_t window) {
  return std::uint64_t{probe::link_state.generation} << 40 | std::uint64_t{++sections_begun} << 8 | window;
}
bool is_of_this_link(caseprof_section handle) {
  return handle != 0 && handle >> 40 == probe::link_state.generation;
}
static_assert(wire::max_open_sections == 1 << 8);

std::int64_t cpu_time_ns(pid_t only_thread) {
  return read_clock(only_thread != 0 ? probe::cpu_clock_of(only_thread) : CLOCK_PROCESS_CPUTIME_ID);
}

rusage usage_of(pid_t only_thread) { return resources_of(only_thread != 0 ? RUSAGE_THREAD : RUSAGE_SELF); }

std::uint64_t scope_of(std::string_view name) {
  return hash_of(name) ^ static_cast<std::uint64_t>(probe::thread_id());
}

bool is_within_scope(std::uint64_t scope) {
  for (std::size_t window = 0; window < windows_used.load(); ++window) {
    if (open_sections[window].scope.load() == scope && is_of_this_link(open_sections[window].handle.load()))
      return true;
  }
  return false;
}

caseprof_section open_window(wire::Channel& channel, const SectionAnswer& answer, bool strict,
                             std::uint64_t scope) {
  const std::size_t window = static_cast<std::size_t>(answer.value) % wire::max_open_sections;
  for (std::size_t used = windows_used.load(); used <= window;)
    windows_used.compare_exchange_weak(used, window + 1);
  OpenSection& open = open_sections[window];
  open.scope.store(scope);
  open.only_thread = answer.current_thread_only ? probe::thread_id() : 0;
  open.is_strict = strict;
  open.at_start = usage_in(usage_of(open.only_thread));
  open.at_start.cpu_ns = cpu_time_ns(open.only_thread);
  const caseprof_section handle = new_handle(window);
  open.handle.store(handle);
  channel.sections[window].start_ns.store(read_clock(CLOCK_MONOTONIC));
  return handle;
}

caseprof_status end_section(caseprof_section handle, EndSection::Outcome outcome) {
  const std::int64_t end_ns = read_clock(CLOCK_MONOTONIC);
  if (!is_of_this_link(handle)) return CASEPROF_INACTIVE;
  const auto window = static_cast<std::uint32_t>(handle % wire::max_open_sections);
  OpenSection& open = open_sections[window];
  if (!open.handle.compare_exchange_strong(handle, 0)) {
    if (is_exiting.load()) return CASEPROF_INACTIVE;
    return fail(CASEPROF_MISUSED, "cannot end a section that has already ended. End each one once.");
  }
  const probe::CallTimePause pause;
  const bool strict = open.is_strict;
  wire::Channel* channel = probe::channel();
  if (channel == nullptr) return trouble(strict, recorder_problem());
  channel->sections[window].end_ns.store(end_ns);

  const std::int64_t cpu_ns = cpu_time_ns(open.only_thread);
  const rusage usage = usage_of(open.only_thread);
  EndSection ending{window, outcome, usage.ru_maxrss * 1024, open.at_start};
  if (open.only_thread == 0 || open.only_thread == probe::thread_id()) ending.at_end = usage_in(usage);
  ending.at_end.cpu_ns = cpu_ns;
  probe::Request request(*channel, wire::RequestKind::end_section);
  request.add(ending);
  const Answer answer = ask(request);
  follow_recorder();
  return answer.fields.status == SectionAnswer::done ? CASEPROF_OK : trouble(strict, answer.text);
}

caseprof_status begin_named(const char* name, const char* const* options, bool is_scoped,
                            caseprof_section* section) {
  if (section == nullptr)
    return fail(CASEPROF_MISUSED, "cannot begin a section without a place for its handle.");
  *section = 0;
  const std::size_t size = name != nullptr ? ::strnlen(name, longest_name + 1) : 0;
  if (is_exiting.load() || caseprof_is_wanted(name, size) == 0 || switch_in(options, "enable") == false)
    return CASEPROF_INACTIVE;
  if (switch_in_variable("CASEPROF_ENABLE") == false) {
    sections_are_off.store(true);
    return CASEPROF_INACTIVE;
  }
  if (size == 0 || size > longest_name) {
    return trouble(
        is_strict(options),
        "cannot profile a section whose name is empty or longer than 4,000 bytes. Give it a shorter one.");
  }
  if (is_scoped && is_within_scope(scope_of(name))) return CASEPROF_INACTIVE;
  const Begun begun = begin_section(wire::BeginSection::section, name, options, is_scoped);
  *section = begun.section;
  return begun.status;
}

// Before the program can fork.
[[gnu::constructor]] void note_execution() { executed_ns = probe::kernel_time_ns(); }

// After the program's own destructors, so that the report is whole once the program has exited.
[[gnu::destructor]] void finish_at_exit() {
  wire::Channel* channel = probe::link_state.channel.load();
  if (channel == nullptr || sections_begun.load() == 0) return;
  is_exiting.store(true);
  for (std::size_t window = 0; window < windows_used.load(); ++window) {
    end_section(open_sections[window].handle.load(), EndSection::open_at_exit);
  }
  probe::Request request(*channel, wire::RequestKind::exiting);
  if (const Answer answer = ask(request); answer.fields.status == SectionAnswer::failed)
    trouble(false, answer.text);
}

}  // namespace

void follow_recorder() {
  probe::python::follow_recorder();
  probe::update_timers();
}

Answer ask(probe::Request& request) {
  const std::span<const std::byte> bytes = request.ask();
  Answer answer{{SectionAnswer::failed}};
  if (bytes.size() < sizeof answer.fields) {
    answer.text = request.is_too_long()
                      ? "the names and options of one call must fit in 16,000 bytes. Shorten them."
                      : recorder_problem();
    return answer;
  }
  std::memcpy(&answer.fields, bytes.data(), sizeof answer.fields);
  answer.text = {reinterpret_cast<const char*>(bytes.data()) + sizeof answer.fields,
                 bytes.size() - sizeof answer.fields};
  return answer;
}

Begun begin_section(wire::BeginSection::Kind kind, const char* name, const char* const* options,
                    bool is_scoped) {
  const probe::CallTimePause pause;
  wire::Channel* channel = find_or_start_recorder();
  if (channel == nullptr) return {trouble(is_strict(options), recorder_problem())};
  probe::Request request(*channel, wire::RequestKind::begin_section);
  request.add(wire::BeginSection{kind, executed_ns != 0 ? executed_ns : probe::kernel_time_ns()});
  request.add_text(name);
  for (const char* const* option = options; option != nullptr && *option != nullptr; ++option)
    request.add_text(*option);
  const auto [answer, text] = ask(request);

  const bool strict = answer.strict || is_strict(options);
  if (answer.sections_are_off) sections_are_off.store(true);
  if (answer.first_run_only && names_done.insert(hash_of(name))) some_names_are_done.store(true);
  Begun begun{.is_enabled = answer.is_enabled};
  if (answer.status == SectionAnswer::failed) begun.status = trouble(strict, text);
  if (answer.status != SectionAnswer::done) return begun;
  if (!text.empty()) trouble(false, text);  // some of the profilers cannot work
  probe::before_standing_down.store(finish_at_exit);
  follow_recorder();
  // Yama lets only ancestors read a process, unless it names another reader.
  if (answer.reads_stacks) system_call(SYS_prctl, PR_SET_PTRACER, probe::link_state.recorder_pid);
  begun.section = open_window(*channel, answer, strict, is_scoped ? scope_of(name) : 0);
  begun.status = CASEPROF_OK;
  return begun;
}

}  // namespace caseprof::client

int caseprof_is_wanted(const char* name, size_t name_size) {
  using namespace caseprof::client;
  if (sections_are_off.load(std::memory_order_relaxed)) return 0;
  return some_names_are_done.load(std::memory_order_relaxed) &&
                 names_done.contains(hash_of({name, name_size}))
             ? 0
             : 1;
}

caseprof_status caseprof_begin(const char* name, const char* const* options, caseprof_section* section) {
  return caseprof::client::begin_named(name, options, false, section);
}

caseprof_status caseprof_begin_scoped(const char* name, const char* const* options,
                                      caseprof_section* section) {
  return caseprof::client::begin_named(name, options, true, section);
}

caseprof_status caseprof_end(caseprof_section section, caseprof_outcome outcome) {
  using caseprof::wire::EndSection;
  static_assert(int{CASEPROF_OUTCOME_FAILED} == EndSection::failed &&
                int{CASEPROF_OUTCOME_SKIPPED} == EndSection::skipped &&
                int{CASEPROF_OUTCOME_THREW} == EndSection::threw &&
                int{CASEPROF_OUTCOME_DROPPED} == EndSection::dropped);
  return section == 0 ? CASEPROF_INACTIVE
                      : caseprof::client::end_section(section, static_cast<EndSection::Outcome>(outcome));
}
