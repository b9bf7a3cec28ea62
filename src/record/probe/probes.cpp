#include "record/probe/probes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/clock.hpp"
#include "os/machine.hpp"
#include "os/socket.hpp"
#include "record/probe/preload.hpp"

namespace caseprof::record {

void Probes::add(ProbeListener& listener, std::initializer_list<wire::EventKind> events) {
  listeners_.push_back(&listener);
  for (const wire::EventKind kind : events) listener_of_event_[static_cast<std::size_t>(kind)] = &listener;
  for (ProbedProcess& process : processes_) listener.on_joined(process);
}

void Probes::preload() { preloaded_library_ = probe_library().string(); }

void Probes::prepare(os::Command& command) {
  if (!socket_) socket_.emplace();
  command.environment[wire::recorder_variable] = socket_->address();
  if (!preloaded_library_.empty() && !is_foreign(command)) add_preload(command, preloaded_library_);
}

void Probes::add_descriptors(std::vector<int>& descriptors) const {
  if (socket_) descriptors.push_back(socket_->descriptor());
  if (doorbell_) descriptors.push_back(doorbell_->rung().descriptor());
}

void Probes::accept_waiting() {
  try {
    while (const auto caller = socket_ ? socket_->accept(guest_) : std::nullopt) {
      try {
        join(caller->socket, caller->pid);
      } catch (const os::Error& error) {
        problems_.push_back(fmt::format("Process {} could not be observed: {}", caller->pid, error.what()));
      }
    }
  } catch (const os::Error& error) {
    // Closing the socket turns the waiting processes away, where they would otherwise hang.
    problems_.emplace_back(error.what());
    socket_.reset();
  }
}

void Probes::join(const os::Descriptor& socket, pid_t pid) {
  if (!doorbell_) {
    doorbell_.emplace();
    stand_down_reader_.set_start(os::now_ns());
  }
  recording_.lineage().look_at(pid);
  ProbedProcess& process = processes_.emplace_back(recording_, pid);
  for (ProbeListener* listener : listeners_) listener->on_joined(process);
  const os::Descriptor channel = process.lend();
  os::send_value(socket.get(),
                 wire::Welcome{wire::version, sizeof(wire::Channel), ::getpid(),
                               os::own_clock_offset_ns() - os::clock_offset_ns(pid)},
                 std::array{doorbell_->hub_descriptor(), channel.get()});
}

ProbedProcess::OnEvent Probes::dispatcher(ProbedProcess& process) {
  return [this, &process](wire::EventKind kind, Payload payload) {
    if (ProbeListener* listener = listener_of_event_[static_cast<std::size_t>(kind)])
      listener->on_event(process, kind, payload);
  };
}

void Probes::catch_up(ProbedProcess& process) {
  // The writer may be descheduled, but also stopped for good by a debugger or a collector.
  const std::int64_t deadline_ns = os::now_ns() + os::ns_per_second;
  while (!process.read_events(dispatcher(process)) && os::now_ns() < deadline_ns) ::usleep(50);
}

std::string Probes::answer(ProbedProcess& process, const ProbeRequest& request) {
  process.read_events(dispatcher(process));
  read_stand_downs();
  std::string reply;
  // By index, because answering may add a listener.
  for (std::size_t next = 0; next != listeners_.size();) {
    if (auto answered = listeners_[next++]->on_request(process, request)) reply = std::move(*answered);
  }
  return reply;
}

void Probes::pump() {
  if (is_answering_) return;  // a listener is pumping the other sources
  if (doorbell_) doorbell_->rung().reset();
  is_answering_ = true;
  for (auto next = processes_.begin(); next != processes_.end();) {
    const auto process = next++;
    process->read_events(dispatcher(*process));
    process->answer_requests([&](const ProbeRequest& request) { return answer(*process, request); });
    if (process->is_damaged() || process->has_gone()) drop(process);
  }
  is_answering_ = false;
  read_stand_downs();
  // Last, so that a process which executed another program has gone before it joins again.
  accept_waiting();
}

void Probes::read_stand_downs() {
  if (!doorbell_) return;
  if (doorbell_->hub().processes_left_out.exchange(0) != 0) {
    problems_.emplace_back(
        "Forked processes could not reach caseprof and are missing. They may have had no descriptor to "
        "spare, or "
        "have been under a seccomp filter or in another namespace.");
  }
  for (StandDown& stand_down : stand_down_reader_.read(doorbell_->hub())) {
    if (!stand_down.is_timer_only) problems_.push_back(stand_down.sentence);
    stand_downs_.push_back(std::move(stand_down));
  }
}

void Probes::drop(std::list<ProbedProcess>::iterator process) {
  process->read_last_events(dispatcher(*process));
  for (ProbeListener* listener : listeners_) listener->on_gone(*process);
  for (ProbeListener* listener : listeners_) listener->on_forgotten(*process);
  if (process->is_damaged()) problems_.push_back(process->damage_report());
  processes_.erase(process);
}

void Probes::release() {
  // Processes that outlive the case must not wait for a recorder that no longer listens.
  socket_.reset();
  is_answering_ = true;
  while (!processes_.empty()) drop(processes_.begin());
  is_answering_ = false;
  read_stand_downs();
  doorbell_.reset();
}

std::vector<std::string> Probes::problems() const { return problems_; }

}  // namespace caseprof::record
