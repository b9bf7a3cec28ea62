#pragma once

#include <bitset>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "record/recording.hpp"
#include "record/trace/buffers.hpp"
#include "record/trace/traced_threads.hpp"
#include "record/trace/tracepoints.hpp"
#include "record/window.hpp"

namespace caseprof::record::trace {

struct Request {
  std::vector<std::string> tracepoints;
  std::int64_t buffer_kib = 0;  // for each CPU
  bool machine_wide = false;
};

// The kernel's tracepoints in one window of a recording, through an instance of its own.
class Tracer : private EventListener {
 public:
  struct Outcome {
    std::int64_t dropped_events = 0;
    std::map<pid_t, std::string> thread_names;  // by the kernel's ids
    std::vector<std::string> warnings;
  };

  // Throws if the request is bad or tracing is not allowed. Enables nothing.
  Tracer(Recording& recording, const Window& window, const Request& request, EventListener& listener);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() override;

  const std::map<EventId, Tracepoint>& tracepoints() const { return tracepoints_; }
  // Traces the recording's targets, and those that it follows later.
  void start();
  // Delivers the last events. Throws if tracing has failed meanwhile.
  Outcome finish();

 private:
  class Subscribers;

  void trace(const std::vector<Target>& targets);
  std::size_t admit_threads_of(const std::vector<Target>& targets);
  void guarded(const std::function<void()>& step);
  void on_event(const Event& event) override;
  void on_gap(const Gap& gap) override;

  Recording& recording_;
  const Window& window_;
  EventListener& listener_;
  bool machine_wide_;
  Instance instance_;
  std::map<EventId, Tracepoint> tracepoints_;
  std::bitset<std::numeric_limits<EventId>::max() + 1> is_chosen_;
  TracedThreads threads_;
  bool sees_every_thread_event_ = true;
  Buffers buffers_{instance_};
  bool are_events_enabled_ = false;
  pid_t last_thread_ = 0;
  Outcome outcome_;
  std::string failure_;
};

}  // namespace caseprof::record::trace
