#include "client/trouble.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "client/name_set.hpp"
#include "probe/x86_64_syscall.hpp"

namespace caseprof::client {
namespace {

thread_local char last_error[512];
NameSet problems_printed;

iovec part_of(std::string_view text) { return {const_cast<char*>(text.data()), text.size()}; }

}  // namespace

caseprof_status fail(caseprof_status status, std::string_view problem, std::string_view context) {
  std::size_t size = 0;
  for (const std::string_view part : {std::string_view("caseprof: "), context, problem}) {
    const std::size_t count = std::min(part.size(), sizeof last_error - 1 - size);
    std::memcpy(last_error + size, part.data(), count);
    size += count;
  }
  last_error[size] = '\0';
  return status;
}

caseprof_status trouble(bool strict, std::string_view problem) {
  if (strict) return fail(CASEPROF_FAILED, problem);
  if (problems_printed.insert(hash_of(problem))) {
    const iovec parts[] = {part_of("caseprof: warning: "), part_of(problem),
                           part_of(" The program goes on.\n")};
    probe::system_call(SYS_writev, STDERR_FILENO, &parts[0], std::size(parts));
  }
  return CASEPROF_INACTIVE;
}

}  // namespace caseprof::client

const char* caseprof_last_error() { return caseprof::client::last_error; }
