#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "record/probe/process_code.hpp"
#include "record/probe/tsc_clock.hpp"
#include "record/python/interpreters.hpp"

namespace caseprof::record {

// Stands for the callers that a call deeper than wire::CallState::deepest_path has lost.
inline constexpr std::string_view deeper_calls_frame = "[deeper calls]";
// The caller of a signal handler that interrupted a hook.
inline constexpr std::string_view signal_frame = "[signal]";
inline constexpr std::string_view unknown_code_prefix = "[unknown code";
// In one recording. Calls on further paths are kept under [truncated].
inline constexpr std::size_t most_call_paths = 2'000'000;

// What one path on one thread has gained. Times are self times.
struct CallGain {
  pid_t tid = 0;
  profile::ThreadId thread{};
  CallPath path{};
  std::int64_t calls = 0;
  std::int64_t wall_ns = 0;
  std::int64_t cpu_ns = 0;
};

// Reads the call trees of one process while its threads go on writing them.
class CallReader {
 public:
  using OnGain = std::function<void(const CallGain&)>;
  enum class Trees : bool { retired, all };

  CallReader(Recording& recording, ProbedProcess& process)
      : recording_(recording),
        probes_(recording.source<Probes>()),
        interpreters_(recording.source<python::Interpreters>()),
        process_(process),
        code_(recording, process) {}

  // Reports what is new since the last reading, and frees the retired trees.
  void read(Trees which, const TscClock& clock, const OnGain& on_gain);
  // Finds the mapping that holds the address, and tells the probe its extent.
  void learn_code(std::uint64_t address);
  // Returns whether any known code has gone, so that its addresses may come to mean other functions.
  bool forget_unloaded_code();

 private:
  struct SeenNode {
    CallPath path{};
    std::uint32_t depth = 0;
    std::uint64_t calls = 0;
    std::uint64_t wall_ticks = 0;
    std::uint64_t cpu_ns = 0;
    bool is_known = false;
  };
  struct KnownCode {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::optional<CodeAddress> first;
  };

  wire::CallState& shared() const { return *process_.calls(); }
  bool find_new_nodes(const wire::ThreadCalls& tree, std::vector<wire::CallNodeId>& nodes);
  CallPath push(CallPath caller, std::uint64_t function);
  void report(const wire::ThreadCalls& tree, const std::vector<wire::CallNodeId>& nodes, bool is_running,
              const TscClock& clock, const OnGain& on_gain);
  void free(wire::ThreadCalls& tree, std::vector<wire::CallNodeId>& nodes);
  profile::ThreadId thread_of(const wire::ThreadCalls& tree, pid_t tid);

  Recording& recording_;
  Probes& probes_;
  python::Interpreters& interpreters_;
  ProbedProcess& process_;
  ProcessCode code_;
  std::map<std::uint64_t, KnownCode> known_code_;          // by end
  std::map<std::uint64_t, std::uint64_t> forgotten_code_;  // starts, by end
  std::vector<SeenNode> seen_;                             // like CallState::nodes
  std::vector<std::vector<wire::CallNodeId>> nodes_of_trees_;
  tsl::robin_map<pid_t, profile::ThreadId> threads_;
};

}  // namespace caseprof::record
