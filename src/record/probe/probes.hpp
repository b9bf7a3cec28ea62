#pragma once

#include <array>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "os/local_listener.hpp"
#include "record/probe/probed_process.hpp"
#include "record/probe/stand_downs.hpp"

namespace caseprof::record {

class ProbeListener {
 public:
  virtual ~ProbeListener() = default;

  // For a process that joins, this comes before it can look at its channel.
  virtual void on_joined(ProbedProcess& /*process*/) {}
  // After its last event.
  virtual void on_gone(ProbedProcess& /*process*/) {}
  // Once every listener has heard that. The object is destroyed next.
  virtual void on_forgotten(ProbedProcess& /*process*/) {}
  virtual void on_event(ProbedProcess& /*process*/, wire::EventKind /*kind*/, Payload /*payload*/) {}
  // Every listener hears every request. The answer is that of the one which has any.
  virtual std::optional<std::string> on_request(ProbedProcess& /*process*/, ProbeRequest /*request*/) {
    return std::nullopt;
  }
};

// The probes inside a recording's processes.
class Probes : public Source {
 public:
  explicit Probes(Recording& recording) : recording_(recording) {}

  // The listener must live as long as events are handled. It is told at once of the processes already there.
  void add(ProbeListener& listener, std::initializer_list<wire::EventKind> events = {});
  // Puts the probe into commands that are prepared from now on. Throws if the library cannot be found.
  void preload();
  bool preloads() const { return !preloaded_library_.empty(); }
  // Lets a process that caseprof did not start join, with its descendants.
  void admit(pid_t guest) { guest_ = guest; }
  // Welcomes the process at the other end of a connected socket.
  void join(const os::Descriptor& socket, pid_t pid);
  // Waits a little for events that the process's threads are in the middle of writing, and handles them.
  void catch_up(ProbedProcess& process);

  std::list<ProbedProcess>& processes() { return processes_; }
  // Why some processes' events are missing, as sentences for the user.
  std::vector<std::string> problems() const;
  // Those that are not only the timer's are among the problems too.
  const std::vector<StandDown>& stand_downs() const { return stand_downs_; }

  void prepare(os::Command& command) override;
  void add_descriptors(std::vector<int>& descriptors) const override;
  void pump() override;
  void release() override;

 private:
  void accept_waiting();
  void read_stand_downs();
  ProbedProcess::OnEvent dispatcher(ProbedProcess& process);
  std::string answer(ProbedProcess& process, const ProbeRequest& request);
  void drop(std::list<ProbedProcess>::iterator process);

  Recording& recording_;
  std::vector<ProbeListener*> listeners_;
  std::array<ProbeListener*, static_cast<std::size_t>(wire::EventKind::kind_count)> listener_of_event_{};
  std::string preloaded_library_;
  std::optional<os::LocalListener> socket_;
  std::optional<Doorbell> doorbell_;
  std::list<ProbedProcess> processes_;
  std::vector<std::string> problems_;
  StandDownReader stand_down_reader_;
  std::vector<StandDown> stand_downs_;
  pid_t guest_ = 0;
  bool is_answering_ = false;
};

}  // namespace caseprof::record
