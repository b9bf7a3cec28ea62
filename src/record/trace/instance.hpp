#pragma once

#include <sys/types.h>

#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "os/descriptor.hpp"
#include "record/trace/tracefs.hpp"

struct tracefs_instance;

namespace caseprof::record::trace {

// Trace buffers and settings of our own, which no other user of ftrace notices. It starts switched off, on
// the monotonic clock. The first one of a process also removes those whose run and sweeper were both killed.
class Instance {
 public:
  Instance();

  // Every descriptor must be closed before the instance is destroyed.
  os::Descriptor open(const std::string& file, int flags) const;
  std::string read(const std::string& file) const;
  // Zero, or the errno. Neither truncates, which would empty a list.
  int try_write(const std::string& file, std::string_view text) const;
  void write(const std::string& file, std::string_view text) const;

  // Adds threads, by the kernel's ids, and from now on the threads and children that they start.
  void admit(const std::set<pid_t>& threads);
  std::set<pid_t> admitted() const;
  // Lets events be enabled without any thread admitted, and so for all threads but these.
  void admit_all_but(const std::set<pid_t>& threads);
  // Throws unless it has been said whom to trace.
  void enable(std::span<const EventName> events) const;
  void set_recording(bool is_on) const { write("tracing_on", is_on ? "1" : "0"); }
  // Stops recording and frees the buffers, in a way that cannot fail.
  void abandon() { claim_.close(); }

 private:
  struct Remove {
    void operator()(tracefs_instance* instance) const;
  };

  std::unique_ptr<tracefs_instance, Remove> instance_;
  // While it is open the kernel lets nobody remove the instance. When it closes, even because this process
  // was killed, the kernel stops recording and frees the buffers.
  os::Descriptor claim_;
  bool has_scope_ = false;
};

}  // namespace caseprof::record::trace
