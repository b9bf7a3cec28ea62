#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "record/probe/call_reader.hpp"
#include "record/probe/probes.hpp"
#include "record/window.hpp"

namespace caseprof::record {

class CallListener {
 public:
  virtual ~CallListener() = default;

  virtual void on_gain(const CallGain& gain) = 0;
  virtual void on_missed_calls(std::uint64_t count) = 0;
  // After the process's last gain.
  virtual void on_process_end(const ProbedProcess& process) = 0;
};

// The calls that the probes count. A listener hears what its threads gain while it is subscribed.
class CallCounts : public Source, private ProbeListener {
 public:
  explicit CallCounts(Recording& recording);

  // `clock` is wire::CallState::wall_bit or cpu_bit.
  void subscribe(CallListener& listener, const Window& window, std::uint32_t clock);
  void unsubscribe(CallListener& listener);

  void pump() override;

 private:
  struct Subscription {
    CallListener* listener = nullptr;
    const Window* window = nullptr;
    std::uint32_t clock = 0;
  };
  struct Counted {
    CallReader reader;
    std::vector<Subscription> subscriptions;
    std::uint32_t mode = 0;
    std::uint64_t missed_calls = 0;
  };

  void on_joined(ProbedProcess& process) override;
  void on_gone(ProbedProcess& process) override;
  std::optional<std::string> on_request(ProbedProcess& process, ProbeRequest request) override;
  void connect(ProbedProcess& process, const Subscription& subscription);
  void read(ProbedProcess& process, CallReader::Trees which);
  void set_mode(ProbedProcess& process, bool retires_trees);

  Recording& recording_;
  TscClock clock_;
  std::vector<Subscription> subscriptions_;
  std::map<ProbedProcess*, Counted> counted_;
  std::uint32_t epochs_ = 0;
};

}  // namespace caseprof::record
