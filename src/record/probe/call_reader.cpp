#include "record/probe/call_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/proc.hpp"

namespace caseprof::record {
namespace {

using wire::CallState;

template <typename Plain>
Plain read_once(const Plain& shared) {
  return *static_cast<const volatile Plain*>(&shared);
}

std::uint64_t excess(std::uint64_t value, std::uint64_t over) { return value > over ? value - over : 0; }

std::int64_t take_gain(std::uint64_t& seen, std::uint64_t value) {
  // No real sum comes near it, and damaged ones cannot overflow a total.
  constexpr std::uint64_t largest_gain = std::uint64_t{1} << 52;
  const std::uint64_t gain = excess(value, seen);
  seen += gain;
  return static_cast<std::int64_t>(std::min(gain, largest_gain));
}

}  // namespace

void CallReader::learn_code(std::uint64_t address) {
  const auto next = known_code_.upper_bound(address);
  if (next != known_code_.end() && next->second.start <= address) return;
  if (!code_.space().range_of(address)) code_.refresh();
  const std::uint64_t page = address / arch::smallest_page_size * arch::smallest_page_size;
  KnownCode code{page, page + arch::smallest_page_size};
  if (const auto index = code_.space().range_of(address)) {
    const unwind::CodeRange& range = code_.space().ranges()[*index];
    code = {range.start, range.end, code_.space().find_code(range.start)};
  }
  const std::size_t place = known_code_.size();
  known_code_[code.end] = code;
  if (place >= CallState::code_capacity) return;
  shared().code[place].start.store(code.start);
  shared().code[place].end.store(code.end);
  shared().code_count.store(static_cast<std::uint32_t>(place + 1));
}

bool CallReader::forget_unloaded_code() {
  if (known_code_.empty()) return false;
  code_.refresh();
  const bool is_unchanged = std::ranges::all_of(known_code_, [this](const auto& entry) {
    const std::optional<CodeAddress>& before = entry.second.first;
    const auto now = code_.space().find_code(entry.second.start);
    return !before || (now && now->module == before->module && now->address == before->address);
  });
  if (is_unchanged) return false;
  // Trees that have not been read yet may hold code that stays.
  const auto earlier = std::exchange(known_code_, {});
  shared().code_count.store(0);
  for (const auto& [end, code] : earlier) {
    if (code_.space().find_code(code.start)) {
      learn_code(code.start);
    } else {
      forgotten_code_[end] = code.start;
    }
  }
  return true;
}

CallPath CallReader::push(CallPath caller, std::uint64_t function) {
  CallTree& tree = recording_.tree();
  if (profile::index_of(caller) > most_call_paths) caller = tree.truncated_root();
  if ((function & wire::python_key_bit) != 0) {
    const python::CodeTable& codes = interpreters_.of(process_).codes;
    if (codes.find(function) == nullptr) probes_.catch_up(process_);
    if (const auto* code = codes.find(function)) return tree.push(caller, code->at(-1));
  }
  // A thread that loaded code there just as it was being forgotten has not introduced it.
  if (const auto gone = forgotten_code_.upper_bound(function);
      gone != forgotten_code_.end() && gone->second <= function) {
    forgotten_code_.erase(gone);
    learn_code(function);
  }
  const auto next = known_code_.upper_bound(function);
  if (next == known_code_.end() || next->second.start > function || !next->second.first)
    return tree.push(caller, fmt::format("{} {:#x}]", unknown_code_prefix, function));
  const KnownCode& code = next->second;
  return tree.push(caller, CodeAddress{code.first->module, code.first->address + (function - code.start)});
}

// False if the tree is damaged.
bool CallReader::find_new_nodes(const wire::ThreadCalls& tree, std::vector<wire::CallNodeId>& nodes) {
  for (const std::uint32_t count = tree.node_count.load(); nodes.size() < count;) {
    std::uint64_t id = nodes.empty() ? shared().root_of(tree) : nodes.back() + 1;
    if (!nodes.empty() && id % CallState::chunk_size == 0)
      id = std::uint64_t{CallState::chunk_size} *
           read_once(shared().next_chunk[nodes.back() / CallState::chunk_size]);
    if (id == 0 || id >= CallState::node_capacity) return false;
    if (id >= seen_.size()) seen_.resize(id + CallState::chunk_size);
    if (seen_[id].is_known) return false;
    SeenNode seen{.is_known = true};
    if (!nodes.empty()) {
      const wire::CallNodeId caller = read_once(shared().nodes[id].caller);
      if (caller >= seen_.size() || !seen_[caller].is_known) return false;
      seen.depth = seen_[caller].depth + 1;
      seen.path = seen_[caller].path;
      if (seen.depth > CallState::deepest_path + 1) return false;
      if (seen.depth > CallState::deepest_path)
        seen.path = recording_.tree().push(seen.path, deeper_calls_frame);
      seen.path = push(seen.path, read_once(shared().nodes[id].function));
    } else if (read_once(tree.interrupts_hook) != 0) {
      seen.path = recording_.tree().push(CallPath::empty, signal_frame);
    }
    seen_[id] = seen;
    nodes.push_back(static_cast<wire::CallNodeId>(id));
  }
  return true;
}

profile::ThreadId CallReader::thread_of(const wire::ThreadCalls& tree, pid_t tid) {
  const auto [entry, added] = threads_.try_emplace(tid);
  if (!added) return entry->second;
  std::string name = os::thread_name(process_.pid(), tid);
  if (name.empty() || process_.has_gone()) {
    name.assign(std::begin(tree.name), std::end(tree.name));
    name.resize(std::min(name.find('\0'), name.size()));
  }
  return entry.value() = recording_.threads().intern({process_.pid(), tid, process_.name(), name});
}

void CallReader::report(const wire::ThreadCalls& tree, const std::vector<wire::CallNodeId>& nodes,
                        bool is_running, const TscClock& clock, const OnGain& on_gain) {
  const pid_t tid = read_once(tree.tid);
  const std::uint32_t clocks = read_once(tree.clocks);
  const std::uint64_t now_cpu_ns = is_running && (clocks & CallState::cpu_bit) != 0
                                       ? os::thread_cpu_ns(process_.pid(), tid).value_or(0)
                                       : 0;
  for (const wire::CallNodeId id : nodes) {
    SeenNode& seen = seen_[id];
    if (seen.depth == 0) continue;
    const wire::CallNode& node = shared().nodes[id];
    std::uint64_t wall_ticks = node.wall_ticks.load();
    std::uint64_t cpu_ns = node.cpu_ns.load();
    if (is_running && tree.running.load() == id) {
      if ((clocks & CallState::wall_bit) != 0)
        wall_ticks += excess(clock.latest_ticks(), tree.since_ticks.load());
      cpu_ns += excess(now_cpu_ns, tree.since_cpu_ns.load());
    }
    CallGain gain{tid,
                  {},
                  seen.path,
                  take_gain(seen.calls, node.calls.load()),
                  clock.duration_ns(take_gain(seen.wall_ticks, wall_ticks)),
                  take_gain(seen.cpu_ns, cpu_ns)};
    if (gain.calls == 0 && gain.wall_ns == 0 && gain.cpu_ns == 0) continue;
    gain.thread = thread_of(tree, tid);
    on_gain(gain);
  }
}

void CallReader::free(wire::ThreadCalls& tree, std::vector<wire::CallNodeId>& nodes) {
  for (const wire::CallNodeId id : nodes) {
    seen_[id] = {};
    if (id % CallState::chunk_size == 0) shared().chunk_is_taken[id / CallState::chunk_size].store(0);
  }
  nodes = {};
  shared().chunk_cursor.store(0);
  tree.state.store(wire::ThreadCalls::vacant);
}

void CallReader::read(Trees which, const TscClock& clock, const OnGain& on_gain) {
  if (process_.calls() == nullptr) return;
  const std::size_t used = shared().threads_used.load();
  if (used < nodes_of_trees_.size() || used > CallState::thread_capacity) return process_.mark_damaged();
  // A thread raises that number before it counts.
  if (used < CallState::thread_capacity &&
      shared().threads[used].state.load() >= wire::ThreadCalls::counting &&
      shared().threads_used.load() <= used)
    return process_.mark_damaged();
  nodes_of_trees_.resize(used);
  for (std::size_t index = 0; index < used; ++index) {
    wire::ThreadCalls& tree = shared().threads[index];
    std::vector<wire::CallNodeId>& nodes = nodes_of_trees_[index];
    const std::uint32_t state = tree.state.load();
    const bool is_running = state == wire::ThreadCalls::counting;
    if (state < wire::ThreadCalls::counting && nodes.empty()) continue;
    if (is_running && which == Trees::retired) continue;
    if ((!is_running && state != wire::ThreadCalls::retired) || !find_new_nodes(tree, nodes))
      return process_.mark_damaged();
    report(tree, nodes, is_running, clock, on_gain);
    if (!is_running) free(tree, nodes);
  }
}

}  // namespace caseprof::record
