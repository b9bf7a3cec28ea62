#include "record/trace/instance.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <atomic>
#include <mutex>
#include <sstream>
#include <thread>

#include "os/error.hpp"
#include "os/files.hpp"
#include "process/sweeper.hpp"
#include "record/trace/libraries.hpp"

namespace caseprof::record::trace {
namespace {

// The kernel refuses for those that are claimed, whatever namespace their owner is in.
void sweep_instances() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(tracefs_root() / "instances", ignored)) {
    if (::fnmatch("caseprof-+([0-9])-+([0-9a-f])", entry.path().filename().c_str(), FNM_EXTMATCH) == 0)
      ::rmdir(entry.path().c_str());
  }
}

os::Error instance_error(const std::string& action, int code) {
  if (code != EPERM && code != EACCES) return os::system_error("cannot " + action, code);
  return os::Error(
      fmt::format("no permission to trace: cannot {} ({}). Run as root, on a kernel that is not locked down.",
                  action, os::describe_errno(code)));
}

}  // namespace

void Instance::Remove::operator()(tracefs_instance* instance) const {
  // A child shares our descriptors between its fork and its exec.
  constexpr int attempts = 100;
  for (int left = attempts; ::tracefs_instance_destroy(instance) != 0 && errno == EBUSY && left > 0; --left)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  ::tracefs_instance_free(instance);
}

Instance::Instance() {
  static std::once_flag swept;
  static std::atomic<unsigned> made = 0;
  tracefs_root();
  std::call_once(swept, sweep_instances);
  // Another run's sweep may take it before it is claimed.
  for (int attempts_left = 10; !claim_; --attempts_left) {
    const std::string name =
        fmt::format("{}{:x}", process::swept_prefix(tracefs_root() / "instances"), made++);
    instance_.reset(::tracefs_instance_create(name.c_str()));
    if (!instance_) throw instance_error("create a trace instance", errno);
    claim_ =
        os::Descriptor(::tracefs_instance_file_open(instance_.get(), "free_buffer", O_WRONLY | O_CLOEXEC));
    if (!claim_ && attempts_left == 0) throw instance_error("open a trace instance", errno);
  }
  set_recording(false);
  write("options/disable_on_free", "1");
  write("options/overwrite", "1");  // only then does a page tell of a loss before it
  write("trace_clock", "mono");
}

// The library's own reading and writing would let a program that another thread starts inherit the file.
os::Descriptor Instance::open(const std::string& file, int flags) const {
  os::Descriptor opened(::tracefs_instance_file_open(instance_.get(), file.c_str(), flags | O_CLOEXEC));
  if (!opened) throw instance_error("open the trace's " + file, errno);
  return opened;
}

std::string Instance::read(const std::string& file) const {
  return os::read_file(tracefs_root() / "instances" / ::tracefs_instance_get_name(instance_.get()) / file);
}

int Instance::try_write(const std::string& file, std::string_view text) const {
  return os::write_all(open(file, O_WRONLY | O_APPEND), text);
}

void Instance::write(const std::string& file, std::string_view text) const {
  if (const int code = try_write(file, text)) throw instance_error("set the trace's " + file, code);
}

void Instance::admit(const std::set<pid_t>& threads) {
  if (threads.empty()) return;  // to the kernel, an empty list is everyone
  if (!has_scope_) write("options/event-fork", "1");
  write("set_event_pid", fmt::format("{}", fmt::join(threads, " ")));
  has_scope_ = true;
}

std::set<pid_t> Instance::admitted() const {
  std::istringstream list(read("set_event_pid"));
  return {std::istream_iterator<pid_t>(list), {}};
}

void Instance::admit_all_but(const std::set<pid_t>& threads) {
  write("options/event-fork", "0");  // or their children would be left out too
  write("set_event_notrace_pid", fmt::format("{}", fmt::join(threads, " ")));
  has_scope_ = true;
}

void Instance::enable(std::span<const EventName> events) const {
  if (!has_scope_) throw os::Error("found no thread to trace.");
  const os::Descriptor list = open("set_event", O_WRONLY | O_APPEND);
  for (const EventName& event : events) {
    if (const int code = os::write_all(list, event.text() + "\n"))
      throw instance_error("enable the tracepoint " + event.text(), code);
  }
}

}  // namespace caseprof::record::trace
