#include "record/probe/unprobed_processes.hpp"

#include <algorithm>

#include "os/clock.hpp"
#include "os/proc.hpp"
#include "os/process_state.hpp"
#include "symbols/elf_file.hpp"

namespace caseprof::record {
namespace {

bool is_static_executable(const std::filesystem::path& path) {
  const auto file = symbols::ElfFile::open(path);
  return file && file->segment_of_type(PT_INTERP) == nullptr;
}

}  // namespace

std::string UnprobedProcesses::Process::reason() const {
  return is_static ? "is statically linked, so nothing can be preloaded into it. Link it dynamically."
                   : "ran without caseprof's library. Keep LD_PRELOAD and the CASEPROF_ variables in its "
                     "environment; a set-user-ID, 32-bit or musl program cannot load the library.";
}

UnprobedProcesses::UnprobedProcesses(Recording& recording) : recording_(recording) {
  recording.source<Probes>().add(*this);
}

std::vector<UnprobedProcesses::Process> UnprobedProcesses::found() const {
  std::vector<Process> processes;
  processes.reserve(found_.size());
  for (const auto& [pid, process] : found_) processes.push_back(process);
  return processes;
}

void UnprobedProcesses::prepare(os::Command& command) {
  const auto file = os::executable_of(command);
  command_ = {0, file.filename(), is_static_executable(file)};
}

// The command counts as unprobed until it joins, however short its life.
void UnprobedProcesses::follow(const Target& target) {
  if (!command_ || !target.is_held) return;
  found_[target.pid] = {target.pid, command_->name, command_->is_static};
  orphans_.watch(target.pid);
}

void UnprobedProcesses::on_joined(ProbedProcess& process) {
  probed_.insert(process.pid());
  found_.erase(process.pid());
}

void UnprobedProcesses::pump() {
  const std::int64_t start_ns = os::now_ns();
  if (!command_ || start_ns < next_look_ns_) return;
  std::vector<pid_t> processes = orphans_.listed();
  for (const Target& target : recording_.targets()) processes.push_back(target.pid);
  for (std::size_t next = 0; next < processes.size(); ++next) {
    const pid_t pid = processes[next];
    if (!probed_.contains(pid) && !found_.contains(pid)) look_at(pid);
    std::ranges::copy(os::listed_children_of(pid), std::back_inserter(processes));
  }
  constexpr std::int64_t shortest_rest_ns = 10'000'000;
  constexpr int rest_per_effort = 100;
  next_look_ns_ = start_ns + std::max(shortest_rest_ns, rest_per_effort * (os::now_ns() - start_ns));
}

// A process that is still being loaded is found here too, and taken back when it joins.
void UnprobedProcesses::look_at(pid_t pid) {
  const std::string name = os::thread_name(pid, pid);
  const auto entries = os::memory_maps(pid);
  // A forked child has its parent's link, and joins when it first has something to say.
  const bool is_linked = std::ranges::count(entries, SharedMemory::path_in_maps, &os::MapsEntry::path) != 0;
  // The list is cut short if the process ends or executes a program meanwhile.
  const bool is_whole = std::ranges::count(entries, "[stack]", &os::MapsEntry::path) != 0;
  if (is_whole && !is_linked) found_[pid] = {pid, name, is_static_executable(os::proc_path(pid, "exe"))};
}

}  // namespace caseprof::record
