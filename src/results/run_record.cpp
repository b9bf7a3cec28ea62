#include "results/run_record.hpp"

#include <gnu/libc-version.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace caseprof::results {
namespace {

// Stops at the first processor: the whole file is slow to produce on a large machine.
std::string first_cpu_model() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return {};
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", ::gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace

RunContext RunContext::here_and_now() {
  utsname system{};
  ::uname(&system);
  std::error_code directory_is_gone;
  return {.started = utc_now(),
          .directory = std::filesystem::current_path(directory_is_gone).string(),
          .host = system.nodename,
          .architecture = system.machine,
          .cpu_model = first_cpu_model(),
          .cpus = static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN)),
          .caseprof_version = CASEPROF_VERSION,
          .kernel_version = system.release,
          .libc_version = ::gnu_get_libc_version()};
}

}  // namespace caseprof::results
