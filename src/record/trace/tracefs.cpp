#include "record/trace/tracefs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include <cstring>
#include <memory>
#include <mutex>
#include <sstream>

#include "os/error.hpp"
#include "os/files.hpp"
#include "record/trace/libraries.hpp"

namespace caseprof::record::trace {
namespace {

bool allows_instances(const std::filesystem::path& root) {
  struct statfs found {};
  return ::statfs(root.c_str(), &found) == 0 && found.f_type == TRACEFS_MAGIC &&
         ::faccessat(AT_FDCWD, (root / "instances").c_str(), W_OK, AT_EACCESS) == 0;
}

// The mount is attached nowhere: it has a namespace of its own, and lasts as long as the descriptor.
os::Descriptor mount_privately() {
  const os::Descriptor context(static_cast<int>(::syscall(__NR_fsopen, "tracefs", FSOPEN_CLOEXEC)));
  if (context && ::syscall(__NR_fsconfig, context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0) {
    if (os::Descriptor mount(static_cast<int>(::syscall(__NR_fsmount, context.get(), FSMOUNT_CLOEXEC, 0)));
        mount)
      return mount;
  }
  if (errno == ENODEV) throw os::Error("this kernel has no tracefs. Use one built with CONFIG_FTRACE.");
  throw os::Error(
      fmt::format("no permission to trace: /sys/kernel/tracing is not a tracefs that this user may write to, "
                  "and mounting one failed ({}). Run as root; in a container, with `--cap-add SYS_ADMIN`.",
                  os::describe_errno(errno)));
}

std::filesystem::path find_root() {
  std::string root = "/sys/kernel/tracing";
  if (!allows_instances(root)) {
    static const os::Descriptor mount = mount_privately();
    root = fmt::format("/proc/self/fd/{}", mount.get());
  }
  if (::tracefs_set_tracing_dir(root.data()) != 0) throw os::system_error("cannot use tracefs");
  return root;
}

std::vector<EventName> list_events() {
  std::vector<EventName> events;
  std::istringstream lines(os::read_file(tracefs_root() / "available_events"));
  for (EventName event; std::getline(lines, event.system, ':') && std::getline(lines, event.name);)
    events.push_back(event);
  return events;
}

}  // namespace

const std::filesystem::path& tracefs_root() {
  static const std::filesystem::path root = find_root();
  return root;
}

const std::vector<EventName>& available_events() {
  static const std::vector<EventName> events = list_events();
  return events;
}

EventId id_of(const EventName& event) {
  return static_cast<EventId>(std::atoi(os::read_file(tracefs_root() / event.file("id")).c_str()));
}

std::string format_of(const EventName& event) { return os::read_file(tracefs_root() / event.file("format")); }

std::string Field::text(std::span<const char> event) const {
  if (offset + size > event.size()) return {};
  return {&event[offset], ::strnlen(&event[offset], size)};
}

std::optional<Field> find_field(const EventName& event, const char* name) {
  const std::string format = format_of(event);
  static std::mutex mutex;  // the library's parser has global state
  const std::lock_guard lock(mutex);
  ::tep_set_loglevel(TEP_LOG_NONE);
  const std::unique_ptr<tep_handle, decltype(&tep_free)> parser(::tep_alloc(), ::tep_free);
  ::tep_parse_event(parser.get(), format.data(), format.size(), event.system.c_str());
  tep_event* parsed = ::tep_get_first_event(parser.get());
  const tep_format_field* field = parsed != nullptr ? ::tep_find_field(parsed, name) : nullptr;
  if (field == nullptr) return std::nullopt;
  return Field{static_cast<std::size_t>(field->offset), static_cast<std::size_t>(field->size)};
}

Field field_of(const EventName& event, const char* name) {
  if (const auto field = find_field(event, name)) return *field;
  throw os::Error(fmt::format("this kernel's event {} has no field '{}'.", event.text(), name));
}

}  // namespace caseprof::record::trace
