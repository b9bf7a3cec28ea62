#include "process/temporary_folder.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "os/error.hpp"
#include "os/files.hpp"
#include "process/sweeper.hpp"

namespace caseprof::process {
namespace {

std::filesystem::path temporary_root() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

os::Error temporary_failure(int code) {
  return os::Error(
      fmt::format("cannot write temporary files in {}: {}. Set TMPDIR to a writable folder with free space.",
                  temporary_root().string(), os::describe_errno(code)));
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name = (temporary_root() / (swept_prefix(temporary_root()) + "-XXXXXX")).string();
  if (::mkdtemp(name.data()) == nullptr) throw temporary_failure(errno);
  path_ = std::filesystem::absolute(name);
}

void TemporaryFolder::require_space() const {
  const auto trial = path_ / ".space";
  const int code = os::try_write_file(trial, std::string(8192, ' '));
  ::unlink(trial.c_str());
  if (code != 0) throw temporary_failure(code);
}

TemporaryFolder::~TemporaryFolder() {
  if (::rmdir(path_.c_str()) == 0) return;  // which needs no descriptor
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace caseprof::process
