#include "record/process_table.hpp"

#include "os/proc.hpp"

namespace caseprof::record {

ProcessTable::Process& ProcessTable::operator[](pid_t pid) {
  const auto [entry, added] = processes_.try_emplace(pid);
  if (added) read(pid, entry->second);
  return entry->second;
}

void ProcessTable::read(pid_t pid, Process& process) {
  const auto threads = os::threads_of(pid);
  if (threads.empty()) return;
  process.code.read_from_proc(pid, tree_);
  process.thread_names.clear();
  for (const pid_t tid : threads) process.thread_names[tid];
  process.name = os::thread_name(pid, pid);
}

profile::Thread ProcessTable::thread(pid_t pid, pid_t tid) {
  Process& process = (*this)[pid];
  std::string& name = process.thread_names[tid];
  if (name.empty()) name = os::thread_name(pid, tid);
  if (name.empty()) name = process.name;
  return {pid, tid, process.name, name};
}

void ProcessTable::forked(pid_t parent_pid, pid_t parent_tid, pid_t pid, pid_t tid) {
  const std::string name = thread(parent_pid, parent_tid).thread_name;
  if (pid != parent_pid) processes_[pid] = {(*this)[parent_pid].code, name};
  processes_[pid].thread_names[tid] = name;
}

void ProcessTable::executed(pid_t pid, std::string name) {
  processes_[pid] = {{}, name, {{pid, name}}, true};
}

void ProcessTable::renamed(pid_t pid, pid_t tid, std::string name) {
  Process& process = (*this)[pid];
  if (pid == tid) process.name = name;
  process.thread_names[tid] = std::move(name);
}

void ProcessTable::exited(pid_t pid, pid_t tid) {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return;
  process->second.thread_names.erase(tid);
  if (process->second.thread_names.empty()) processes_.erase(process);
}

void ProcessTable::reread() {
  for (auto& [pid, process] : processes_) read(pid, process);
}

}  // namespace caseprof::record
