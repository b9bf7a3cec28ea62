#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "record/probe/probes.hpp"
#include "record/probe/tsc_clock.hpp"
#include "record/window.hpp"

namespace caseprof::record {

enum class SpanSiteId : std::uint32_t {};

struct SpanSite {
  std::string name;
  std::string file;
  std::uint32_t line = 0;

  auto key() const { return std::tie(name, file, line); }
  bool operator==(const SpanSite&) const = default;
};
using SpanSites = profile::Interner<SpanSiteId, SpanSite>;

struct SpanEvent {
  wire::SpanId id;
  std::int64_t time_ns;
  SpanSiteId site;
};

// What a process's probe has counted about itself.
struct SpanTroubles {
  std::uint64_t missed_for_sites = 0;
  std::uint64_t missed_in_handlers = 0;
  std::uint64_t waited_ns = 0;
};

class SpanListener {
 public:
  virtual ~SpanListener() = default;

  // Events of one thread, in order. An end of another thread's span comes alone, and after its beginning.
  virtual void on_spans(ProbedProcess& process, pid_t tid, std::span<const SpanEvent> events) = 0;
  // Some time after the thread's last event, if at all before its process's end.
  virtual void on_thread_end(ProbedProcess& process, pid_t tid) = 0;
  // The troubles are those since the listener subscribed.
  virtual void on_process_end(ProbedProcess& process, const SpanTroubles& troubles, bool has_gone) = 0;
};

// The probes' spans and marks. A process records them while a listener's window covers it.
class Spans : public Source, private ProbeListener {
 public:
  explicit Spans(Recording& recording);

  void subscribe(SpanListener& listener, const Window& window);
  void unsubscribe(SpanListener& listener);
  const SpanSites& sites() const { return sites_; }

  void pump() override;

 private:
  struct Subscription {
    SpanListener* listener = nullptr;
    const Window* window = nullptr;
    SpanTroubles at_start;
  };
  struct Lane {
    std::uint64_t tail = 0;
    pid_t tid = 0;
  };
  struct Reader {
    std::vector<Subscription> subscriptions;
    std::array<Lane, wire::SpanState::lane_count> lanes;
    std::vector<std::optional<SpanSiteId>> sites;  // by the probe's number
    std::uint32_t ends_of_other_threads = 0;
    wire::SpanState::Mode mode = wire::SpanState::off;
  };

  void on_joined(ProbedProcess& process) override;
  void on_gone(ProbedProcess& process) override;
  void on_event(ProbedProcess& process, wire::EventKind kind, Payload payload) override;
  void connect(ProbedProcess& process, Subscription subscription);
  void set_mode(ProbedProcess& process, bool is_on);
  // Up to `head`, and no further than the first event after `until_ticks`.
  void read_lane(ProbedProcess& process, std::uint32_t index, std::uint64_t head, std::uint64_t until_ticks);
  void read_lanes(ProbedProcess& process, std::uint64_t until_ticks);
  void pass_lane_on(ProbedProcess& process, Lane& lane, pid_t tid);
  void add_to_batch(ProbedProcess& process, Reader& reader, const wire::SpanEvent& event);
  void learn_site(ProbedProcess& process, Reader& reader, std::size_t number);
  void deliver_batch(ProbedProcess& process, pid_t tid);

  Probes& probes_;
  TscClock clock_;
  SpanSites sites_;
  std::vector<Subscription> subscriptions_;
  std::map<ProbedProcess*, Reader> readers_;
  std::array<SpanEvent, wire::SpanLane::stride> batch_{};
  std::size_t batch_size_ = 0;
};

}  // namespace caseprof::record
