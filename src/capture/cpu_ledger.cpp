#include "capture/cpu_ledger.hpp"

#include <algorithm>

namespace caseprof::capture {
namespace {

void add_time(CpuLedger::Time& sum, CpuLedger::Time part) {
  sum.cpu_ns += part.cpu_ns;
  sum.system_ns += part.system_ns;
}

}  // namespace

// Never negative, which it would be for a parent that ignores SIGCHLD and so is credited with no child.
CpuLedger::Time CpuLedger::Member::unknown_children() const {
  if (!with_children) return {};
  return {
      std::max<std::int64_t>(last.reaped_cpu_ns - first.reaped_cpu_ns - known_children.cpu_ns, 0),
      std::max<std::int64_t>(last.reaped_system_ns - first.reaped_system_ns - known_children.system_ns, 0)};
}

CpuLedger::Time CpuLedger::Member::used() const {
  Time time{last.cpu_ns - first.cpu_ns, last.system_ns - first.system_ns};
  add_time(time, unknown_children());
  return time;
}

CpuLedger::CpuLedger(const std::vector<record::Target>& targets) {
  for (const record::Target& target : targets) add(target.pid, target.with_children);
  find_children();
  for (Member& member : members_) member.first = member.last;
}

void CpuLedger::add(pid_t pid, bool with_children) {
  if (by_pid_.contains(pid)) return;
  if (const auto state = os::process_state(pid))
    by_pid_[pid] = &members_.emplace_back(Member{.pid = pid, .with_children = with_children, .last = *state});
}

void CpuLedger::notice(pid_t pid) { add(pid, true); }

void CpuLedger::find_children() {
  std::vector<pid_t> tops;
  for (const Member& member : members_) {
    if (member.with_children && !by_pid_.contains(member.last.parent)) tops.push_back(member.pid);
  }
  for (const pid_t top : tops) {
    for (const pid_t pid : os::other_descendants_of(top)) add(pid, true);
  }
}

void CpuLedger::update() {
  std::vector<std::list<Member>::iterator> gone;
  for (auto member = members_.begin(); member != members_.end(); ++member) {
    const auto state = os::process_state(member->pid);
    if (state && state->birth == member->last.birth) {
      member->last = *state;
    } else {
      gone.push_back(member);
    }
    peak_memory_bytes_ = std::max(peak_memory_bytes_, member->last.resident_bytes);
  }
  std::ranges::reverse(gone);
  for (const auto member : gone) {
    add_time(of_gone_, member->used());
    if (const auto parent = by_pid_.find(member->last.parent); parent != by_pid_.end()) {
      Time& known = parent->second->known_children;
      add_time(known, {member->last.cpu_ns + member->first.reaped_cpu_ns,
                       member->last.system_ns + member->first.reaped_system_ns});
      add_time(known, member->known_children);
      add_time(known, member->unknown_children());
    }
    by_pid_.erase(member->pid);
    members_.erase(member);
    has_lost_members_ = true;
  }
  find_children();
}

CpuLedger::Time CpuLedger::total() const {
  Time sum = of_gone_;
  for (const Member& member : members_) add_time(sum, member.used());
  sum.system_ns = std::min(sum.system_ns, sum.cpu_ns);
  return sum;
}

}  // namespace caseprof::capture
