#include "runner/session/cut_log.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "os/clock.hpp"
#include "os/read_to_end.hpp"

namespace caseprof::runner::session {

std::string CutLog::read_to(std::int64_t size) {
  if (size < 0) return read_rest();
  if (size <= position_) return "";
  if (!file_) file_ = os::Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  // They never come if the disk is full, or the program's output goes through a pipe of its own.
  const std::int64_t deadline_ns = os::now_ns() + os::ns_per_second;
  struct stat file {};
  while (::fstat(file_.get(), &file) == 0 && file.st_size < size && is_patient_) {
    ::usleep(20);
    is_patient_ = os::now_ns() < deadline_ns;
  }
  std::string text(std::max<std::int64_t>(std::min(size, file.st_size) - position_, 0), '\0');
  text.resize(std::max<ssize_t>(::read(file_.get(), text.data(), text.size()), 0));
  position_ += std::ssize(text);
  return text;
}

std::string CutLog::read_rest() {
  if (!file_) file_ = os::Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text = os::read_to_end(file_).value_or("");
  position_ += std::ssize(text);
  return text;
}

}  // namespace caseprof::runner::session
