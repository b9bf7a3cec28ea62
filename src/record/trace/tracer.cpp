#include "record/trace/tracer.hpp"

#include <fmt/format.h>

#include "os/newer_calls.hpp"
#include "os/proc.hpp"
#include "record/trace/kernel_ids.hpp"

namespace caseprof::record::trace {
namespace {

// For asking a window about a thread or process that does not exist yet.
constexpr pid_t unborn = -1;

std::set<pid_t> own_kernel_ids() {
  const std::vector<pid_t> threads = os::threads_of(::getpid());
  std::set<pid_t> ids;
  for (const auto& [thread, id] : kernel_ids_of({threads.begin(), threads.end()})) ids.insert(id);
  return ids;
}

}  // namespace

// Each tracer has its own events and filters, so they share nothing but the recording's calls.
class Tracer::Subscribers : public Source {
 public:
  explicit Subscribers(Recording& /*recording*/) {}

  void follow(const Target& target) override {
    for (Tracer* tracer : tracers) tracer->guarded([&] { tracer->trace({target}); });
  }
  void pump() override {
    for (Tracer* tracer : tracers) tracer->guarded([&] { tracer->buffers_.deliver(*tracer); });
  }
  void release() override {
    for (Tracer* tracer : tracers) tracer->guarded([&] { tracer->instance_.set_recording(false); });
  }

  std::vector<Tracer*> tracers;
};

Tracer::Tracer(Recording& recording, const Window& window, const Request& request, EventListener& listener)
    : recording_(recording), window_(window), listener_(listener), machine_wide_(request.machine_wide) {
  for (Tracepoint& tracepoint : choose_tracepoints(request.tracepoints, instance_)) {
    for (const EventName& needed : threads_.events()) {
      if (needed.text() == tracepoint.event.text() && !tracepoint.filter.empty())
        sees_every_thread_event_ = false;
    }
    const EventId id = id_of(tracepoint.event);
    is_chosen_.set(id);
    tracepoints_.emplace(id, std::move(tracepoint));
  }
  if (!sees_every_thread_event_) {
    outcome_.warnings.emplace_back(
        "A filter on task:task_newtask or task:task_rename hides which threads begin. Names may be missing, "
        "and no new thread or child is left out.");
  }
  if (const int code = instance_.try_write("buffer_size_kb", std::to_string(request.buffer_kib))) {
    throw os::Error(fmt::format("cannot have a trace buffer of {} KiB for each CPU: {}. Lower --buffer-size.",
                                request.buffer_kib, os::describe_errno(code)));
  }
  // So that a namespace which cannot be traced is refused before any case runs.
  kernel_ids_of({os::own_thread_id()});
}

Tracer::~Tracer() { std::erase(recording_.source<Subscribers>().tracers, this); }

void Tracer::start() {
  if (!recording_.targets().empty()) trace(recording_.targets());
  recording_.source<Subscribers>().tracers.push_back(this);
}

void Tracer::trace(const std::vector<Target>& targets) {
  if (machine_wide_) {
    instance_.admit_all_but(own_kernel_ids());
  } else {
    // A thread may start another before it is admitted itself.
    constexpr int most_rounds = 8;
    for (int round = 0; round < most_rounds && admit_threads_of(targets) > 0;) ++round;
  }
  if (!std::exchange(are_events_enabled_, true)) {
    std::vector<EventName> events = threads_.events();
    for (const auto& [id, tracepoint] : tracepoints_) events.push_back(tracepoint.event);
    instance_.enable(events);
  }
  instance_.set_recording(true);
}

// Returns how many the kernel did not yet know of.
std::size_t Tracer::admit_threads_of(const std::vector<Target>& targets) {
  std::map<pid_t, TracedThreads::Thread> found;
  std::set<pid_t> own_ids;
  for (const Target& target : targets) {
    for (const pid_t pid : processes_of(target)) {
      // A held target is not yet among the recording's, so the window cannot know it.
      if (!target.is_held && !window_.covers_process(pid)) continue;
      const bool with_children = target.with_children && window_.covers_process(unborn);
      const bool with_new_threads = window_.covers_thread(pid, unborn);
      for (const pid_t tid : os::threads_of(pid)) {
        if (!target.is_held && !window_.covers_thread(pid, tid)) continue;
        own_ids.insert(tid);
        found[tid] = {.name = os::thread_name(pid, tid),
                      .with_new_threads = with_new_threads,
                      .with_children = with_children};
      }
    }
  }
  const std::set<pid_t> admitted = instance_.admitted();
  std::set<pid_t> newcomers;
  for (const auto& [tid, id] : kernel_ids_of(own_ids)) {
    threads_.add(id, found[tid]);
    // Only the main thread executes the program; a library may have started another in the held process.
    if (targets.front().is_held && tid == targets.front().pid && sees_every_thread_event_) threads_.hold(id);
    if (!admitted.contains(id)) newcomers.insert(id);
  }
  instance_.admit(newcomers);
  return newcomers.size();
}

// A failure must not end the recording, which other profilers share.
void Tracer::guarded(const std::function<void()>& step) {
  if (!failure_.empty()) return;
  try {
    step();
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
    instance_.abandon();
  }
}

void Tracer::on_event(const Event& event) {
  threads_.learn(event);
  if (!is_chosen_[event.id] || !threads_.is_wanted(event.thread)) return;
  if (event.time_ns < window_.start_ns() || event.time_ns > window_.end_ns()) return;
  if (std::exchange(last_thread_, event.thread) != event.thread) {
    // At once, because a thread that began before the trace may be gone by its end.
    const auto [entry, is_new] = outcome_.thread_names.try_emplace(event.thread);
    if (is_new && machine_wide_ && shares_kernel_ids())
      entry->second = os::thread_name(event.thread, event.thread);
  }
  listener_.on_event(event);
}

void Tracer::on_gap(const Gap& gap) {
  threads_.release_held();
  listener_.on_gap(gap);
}

Tracer::Outcome Tracer::finish() {
  if (!failure_.empty()) throw os::Error(failure_);
  instance_.set_recording(false);
  buffers_.deliver(*this);
  outcome_.dropped_events = buffers_.dropped_events();
  for (auto& [id, name] : outcome_.thread_names) name = threads_.name_of(id).value_or(name);
  return std::move(outcome_);
}

}  // namespace caseprof::record::trace
