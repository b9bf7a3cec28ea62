// Runs inside the tested program. GoogleTest streams its results to the host that a variable names. These
// hooks make up that variable, which a death test's child must not inherit, and the connection, so no network
// is used.

#include <netdb.h>
#include <sys/socket.h>

#include <cstdlib>

#include "cutter/report.hpp"
#include "probe/variables.hpp"

namespace caseprof::cutter {
namespace {

constexpr int made_up_family = 0x7a5e;
constinit char made_up_address[] = "caseprof.invalid:0";
constinit sockaddr made_up_peer{};
constinit addrinfo made_up_host{
    .ai_family = made_up_family, .ai_addrlen = sizeof made_up_peer, .ai_addr = &made_up_peer};

// An allocator may read its variables while a lookup allocates.
constinit decltype(&::getenv) next_getenv = nullptr;
[[gnu::constructor]] void find_next_getenv() { next_getenv = next_after<::getenv>("getenv"); }

bool is_made_up(const char* host) { return host != nullptr && std::string_view(host) == "caseprof.invalid"; }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
#pragma GCC visibility push(default)
extern "C" {

char* getenv(const char* name) noexcept {
  if (std::string_view(name) == "GTEST_STREAM_RESULT_TO" && is_routed(wire::ReportRoute::socket))
    return made_up_address;
  return next_getenv != nullptr ? next_getenv(name) : const_cast<char*>(probe::find_variable(name));
}

int getaddrinfo(const char* host, const char* port, const addrinfo* hints, addrinfo** found) {
  if (!is_made_up(host)) return next_after<::getaddrinfo>("getaddrinfo")(host, port, hints, found);
  open_report();
  *found = &made_up_host;
  return 0;
}

void freeaddrinfo(addrinfo* found) noexcept {
  if (found != &made_up_host) next_after<::freeaddrinfo>("freeaddrinfo")(found);
}

int socket(int family, int type, int protocol) noexcept {
  return family == made_up_family ? report_descriptor
                                  : next_after<::socket>("socket")(family, type, protocol);
}

int connect(int descriptor, const sockaddr* peer, socklen_t size) {
  return descriptor == report_descriptor ? 0 : next_after<::connect>("connect")(descriptor, peer, size);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace caseprof::cutter
