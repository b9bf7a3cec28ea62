#pragma once

#include <sys/types.h>
#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "record/probe/doorbell.hpp"
#include "record/recording.hpp"

namespace caseprof::record {

// Bytes that the tested program wrote and can still change. Each value is copied out once, then checked.
class Payload {
 public:
  explicit Payload(std::span<const std::byte> bytes) : rest_(bytes) {}

  template <typename Plain>
  std::optional<Plain> take() {
    if (rest_.size() < sizeof(Plain)) return std::nullopt;
    Plain value;
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_ = rest_.subspan(sizeof value);
    return value;
  }
  // Up to the next zero.
  std::optional<std::string> take_text();
  std::span<const std::byte> rest() const { return rest_; }

 private:
  std::span<const std::byte> rest_;
};

template <typename Plain>
std::string bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

struct ProbeRequest {
  wire::RequestKind kind;
  pid_t tid;
  Payload payload;
};

// The recorder's end of one wire::Channel: a process from its joining until it ends or executes another
// program.
class ProbedProcess {
 public:
  using OnEvent = std::function<void(wire::EventKind, Payload)>;

  ProbedProcess(Recording& recording, pid_t pid);
  ~ProbedProcess();

  pid_t pid() const { return pid_; }
  const std::string& name() const { return name_; }
  uid_t user() const { return user_; }
  wire::Channel& channel() const { return memory_.mapping.as<wire::Channel>(); }
  // Each comes before the area's mode is set. If a limit forbids it, that is noted in the channel.
  void open_calls();
  void open_spans();
  // Null until they have been opened.
  wire::CallState* calls() const { return calls_ ? &calls_.as<wire::SharedFile>().calls : nullptr; }
  wire::SpanState* spans() const { return spans_ ? &spans_.as<wire::SharedFile>().spans : nullptr; }
  // What to tell the user if this side or the probe could not map the area for "calls" or "spans".
  std::string memory_report(std::string_view events) const;
  // In Recording::threads.
  profile::ThreadId thread(pid_t tid);
  // Whether the program wrote over the channel. Nothing more is read from it then.
  bool is_damaged() const { return is_damaged_; }
  void mark_damaged() { is_damaged_ = true; }
  // What to tell the user then.
  std::string damage_report() const;

  // The descriptor for the probe. `has_gone` tells when every copy and mapping of it has been dropped.
  os::Descriptor lend() { return std::move(lent_); }
  bool has_gone() const;

  // Reads up to the first event that is still being written, and tells whether that was all.
  bool read_events(const OnEvent& on_event);
  // For a process that has gone: passes over events that its threads never finished.
  void read_last_events(const OnEvent& on_event);
  void answer_requests(const std::function<std::string(ProbeRequest)>& answer);

 private:
  bool is_stuck(bool writer_waits);

  Recording& recording_;
  pid_t pid_;
  std::string name_;
  uid_t user_;
  SharedMemory memory_{sizeof(wire::Channel)};
  os::Mapping calls_;
  os::Mapping spans_;
  os::Descriptor lent_;
  std::uint64_t tail_ = 0;
  std::uint64_t stuck_at_ = 0;
  std::optional<std::int64_t> stuck_since_ns_;
  bool is_damaged_ = false;
  tsl::robin_map<pid_t, profile::ThreadId> threads_;
};

}  // namespace caseprof::record
