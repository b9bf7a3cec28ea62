#include "os/interrupt.hpp"

#include <atomic>
#include <csignal>

#include "os/clock.hpp"

namespace caseprof::os {
namespace {

const Latch* latch_for_handler = nullptr;

void set_latch(int /*signal*/) {
  const int saved_errno = errno;
  latch_for_handler->set();
  errno = saved_errno;
}

void set_latch_or_exit(int signal) {
  // Wrappers such as `timeout` pass one signal on twice, to the process and to its group.
  constexpr std::int64_t echo_ns = 100'000'000;
  static std::atomic<std::int64_t> first_ns = 0;
  std::int64_t earlier_ns = 0;
  if (!first_ns.compare_exchange_strong(earlier_ns, now_ns()) && now_ns() - earlier_ns > echo_ns)
    ::_exit(128 + signal);
  set_latch(signal);
}

// A handler, unlike SIG_IGN, is not passed on to the tested program.
void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

void handle_unless_ignored(int signal, void (*handler)(int)) {
  struct sigaction current {};
  ::sigaction(signal, nullptr, &current);
  if (current.sa_handler != SIG_IGN) handle(signal, handler);
}

}  // namespace

const Latch& interrupt_latch() {
  static const Latch* const latch = [] {
    latch_for_handler = new Latch;  // never freed, as a signal may come during exit
    handle(SIGINT, set_latch_or_exit);
    handle(SIGTERM, set_latch);
    handle_unless_ignored(SIGHUP, set_latch);
    return latch_for_handler;
  }();
  return *latch;
}

void survive_failed_writes() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle_unless_ignored(signal, [](int) {});
}

}  // namespace caseprof::os
