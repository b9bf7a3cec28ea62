// start, stop and is_running: one section for the whole application, which is off unless asked for.

#include "client/sections.hpp"
#include "client/switches.hpp"
#include "client/trouble.hpp"
#include "probe/system_call.hpp"

namespace caseprof::client {
namespace {

constexpr const char* application_name = "application";

// The process between its `start` and its `stop`, even if trouble left it unprofiled. A forked child finds
// its parent's id here.
std::atomic<long> started_pid;
std::atomic<caseprof_section> application;

// False without starting a recorder wherever that can be known, which is the usual case in a service.
bool may_be_enabled(const char* const* options) {
  const auto in_code = switch_in(options, "enable");
  const auto in_variable = switch_in_variable("CASEPROF_ENABLE");
  if (in_code == false || in_variable == false) return false;
  return in_code || in_variable || probe::channel() != nullptr || has_config_file();
}

}  // namespace
}  // namespace caseprof::client

caseprof_status caseprof_start(const char* const* options) {
  using namespace caseprof;
  using namespace caseprof::client;
  if (!may_be_enabled(options)) return CASEPROF_INACTIVE;
  const long pid = probe::system_call(SYS_getpid);
  if (started_pid.exchange(pid) == pid) {
    return fail(CASEPROF_MISUSED,
                "cannot start: the application is already being profiled. Call stop first.");
  }
  const Begun begun = begin_section(wire::BeginSection::application, application_name, options, false);
  application.store(begun.section);
  if (!begun.is_enabled || begun.status == CASEPROF_FAILED) started_pid.store(0);
  return begun.status;
}

caseprof_status caseprof_stop() {
  using namespace caseprof;
  using namespace caseprof::client;
  if (started_pid.load() != 0) {
    const caseprof_section section = application.exchange(0);
    started_pid.store(0);
    return caseprof_end(section, CASEPROF_OUTCOME_PASSED);
  }
  const bool is_enabled =
      may_be_enabled(nullptr) &&
      begin_section(wire::BeginSection::nothing, application_name, nullptr, false).is_enabled;
  return is_enabled
             ? fail(CASEPROF_MISUSED, "cannot stop: the application is not being profiled. Call start first.")
             : CASEPROF_INACTIVE;
}

int caseprof_is_running() {
  using namespace caseprof;
  return client::application.load() != 0 && client::started_pid.load() == probe::system_call(SYS_getpid) ? 1
                                                                                                         : 0;
}
