#include "results/profile_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "formats/limits.hpp"
#include "formats/pprof.hpp"
#include "formats/text.hpp"
#include "os/error.hpp"
#include "os/files.hpp"

namespace caseprof::results {

formats::Imported read_profile_file(const std::filesystem::path& file) {
  const std::string name = file == "-" ? "standard input" : formats::printable(file.string());
  const os::Descriptor input(file == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!input || ::fstat(input.get(), &status) != 0) throw os::system_error("cannot read " + name);
  try {
    formats::text_size_limit.check(status.st_size);
    formats::Imported imported = formats::read_any_format([&input](std::span<char> room) {
      const ssize_t count = TEMP_FAILURE_RETRY(::read(input.get(), room.data(), room.size()));
      if (count < 0) throw std::runtime_error(os::describe_errno(errno));
      return static_cast<std::size_t>(count);
    });
    for (std::string& complaint : imported.complaints) complaint.insert(0, name + ": ");
    return imported;
  } catch (const std::runtime_error& error) {
    throw os::Error(fmt::format("cannot read {}: {}.", name, error.what()));
  }
}

profile::Profile read_stored_profile(const std::filesystem::path& case_folder, const std::string& profiler) {
  const std::filesystem::path file = case_folder / (profiler + ".pb.gz");
  const std::string bytes = os::read_file(file);
  try {
    return formats::read_pprof(bytes);
  } catch (const std::runtime_error& error) {
    throw os::Error(fmt::format("cannot read {}: {}. Record the case again.", file.string(), error.what()));
  }
}

}  // namespace caseprof::results
