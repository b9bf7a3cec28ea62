#include "results/run_record.hpp"

#include <fmt/format.h>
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

}  // namespace

std::string utc_now() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", ::gmtime_r(&now.tv_sec, &parts));
  return fmt::format("{}.{:06}Z", text.data(), now.tv_nsec / 1000);
}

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
