#include "record/blocked/task_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>

namespace caseprof::record {

std::optional<std::string> TaskFiles::read(os::Descriptor& kept, const char* name) const {
  if (!kept) {
    const std::string path = fmt::format("/proc/{}/task/{}/{}", pid_, tid_, name);
    kept = os::Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!kept) return std::nullopt;
  }
  // The lowest free number is handed out, so it tells how many are in use.
  static const long most_kept = ::sysconf(_SC_OPEN_MAX) / 4;
  const int file = kept.get();
  const os::Descriptor closed_on_return = file > most_kept ? std::move(kept) : os::Descriptor();

  std::string text;
  std::array<char, 1024> buffer;
  for (;;) {
    const ssize_t size = ::pread(file, buffer.data(), buffer.size(), static_cast<off_t>(text.size()));
    if (size < 0) return std::nullopt;
    text.append(buffer.data(), size);
    if (static_cast<std::size_t>(size) < buffer.size()) return text;
  }
}

std::optional<SchedulerCounts> TaskFiles::counts() {
  auto text = read(counts_, "schedstat");
  if (!text) return std::nullopt;
  char* next = text->data();
  return SchedulerCounts{std::strtoll(next, &next, 10), std::strtoll(next, &next, 10),
                         std::strtoll(next, &next, 10)};
}

std::optional<TaskStatus> TaskFiles::status() {
  const std::string text = read(status_, "stat").value_or("");
  // The name, in parentheses, may itself hold parentheses.
  const std::size_t name_start = text.find('(') + 1;
  const std::size_t name_end = text.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  return TaskStatus{text.substr(name_start, name_end - name_start), text[name_end + 2]};
}

void TaskFiles::keep_only_counts() {
  status_.close();
  system_call_.close();
  children_.close();
}

std::vector<pid_t> TaskFiles::children() {
  std::string text = read(children_, "children").value_or("");
  std::vector<pid_t> children;
  char* next = text.data();
  while (const long child = std::strtol(next, &next, 10)) children.push_back(static_cast<pid_t>(child));
  return children;
}

}  // namespace caseprof::record
