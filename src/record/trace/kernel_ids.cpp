#include "record/trace/kernel_ids.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <future>

#include "os/files.hpp"
#include "os/proc.hpp"
#include "record/trace/buffers.hpp"

namespace caseprof::record::trace {
namespace {

// With it, writing a score would also set the least score that the process may choose.
void drop_resource_capability_of_thread() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  if (::syscall(SYS_capget, &header, sets.data()) != 0) throw os::system_error("cannot read capabilities");
  sets[0].effective &= ~CAP_TO_MASK(CAP_SYS_RESOURCE);
  if (::syscall(SYS_capset, &header, sets.data()) != 0) throw os::system_error("cannot drop a capability");
}

// Asks by tracing nobody but the asking thread. A marker tells its own id; then it writes each other thread's
// OOM score back unchanged, which causes an event with that thread's id.
class IdFinder : private EventListener {
 public:
  IdFinder() {
    instance_.write("options/markers", "1");
    instance_.set_recording(true);
  }

  // On a thread that ends afterwards.
  std::map<pid_t, pid_t> find(const std::set<pid_t>& threads) {
    const std::lock_guard lock(mutex_);
    drop_resource_capability_of_thread();
    const auto own = answer_to([this] { instance_.write("trace_marker", "caseprof"); });
    if (!own) throw os::Error("a trace marker did not come back.");
    instance_.admit({*own});
    instance_.enable(std::array{update_});
    std::map<pid_t, pid_t> ids;
    for (const pid_t thread : threads) {
      const auto path = os::proc_path(thread, "oom_score_adj");
      const auto id = answer_to([&] {
        const os::Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (const auto score = os::try_read_file(path)) os::write_all(file, *score);
      });
      if (id) {
        ids[thread] = *id;
      } else if (::access(path.c_str(), F_OK) == 0) {
        throw os::Error(fmt::format("writing to {} caused no event.", path.string()));
      }
    }
    return ids;
  }

 private:
  template <typename Question>
  std::optional<pid_t> answer_to(Question ask) {
    answers_.clear();
    ask();
    buffers_.deliver(*this);
    return answers_.size() == 1 ? std::optional(answers_.front()) : std::nullopt;
  }

  void on_event(const Event& event) override {
    answers_.push_back(event.id == update_id_ ? static_cast<pid_t>(subject_.number(event.bytes))
                                              : event.thread);
  }
  void on_gap(const Gap& /*gap*/) override {}

  std::mutex mutex_;
  Instance instance_;
  Buffers buffers_{instance_};
  EventName update_{"oom", "oom_score_adj_update"};
  EventId update_id_ = id_of(update_);
  Field subject_ = field_of(update_, "pid");
  std::vector<pid_t> answers_;
};

}  // namespace

bool shares_kernel_ids() {
  constexpr ino_t first_namespace = 0xEFFFFFFC;  // the kernel's PROC_PID_INIT_INO
  struct stat own {};
  return ::stat("/proc/self/ns/pid", &own) == 0 && own.st_ino == first_namespace;
}

std::map<pid_t, pid_t> kernel_ids_of(const std::set<pid_t>& threads) {
  if (shares_kernel_ids() || threads.empty()) {
    std::map<pid_t, pid_t> same;
    for (const pid_t thread : threads) same[thread] = thread;
    return same;
  }
  try {
    std::error_code ignored;
    if (std::filesystem::read_symlink("/proc/self", ignored) != std::to_string(::getpid()))
      throw os::Error("/proc belongs to another namespace.");
    static IdFinder finder;
    return std::async(std::launch::async, [&] { return finder.find(threads); }).get();
  } catch (const os::Error& error) {
    throw os::Error(
        fmt::format("cannot trace from this PID namespace, because the kernel's ids of threads cannot be "
                    "found: {} Use the machine's own namespace, as with `docker run --pid=host`.",
                    error.what()));
  }
}

}  // namespace caseprof::record::trace
