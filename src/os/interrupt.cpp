#include "os/interrupt.hpp"

#include <csignal>

namespace caseprof::os {
namespace {

const Latch* latch_for_handler = nullptr;

void set_latch(int /*signal*/) {
  const int saved_errno = errno;
  latch_for_handler->set();
  errno = saved_errno;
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
    handle(SIGINT, set_latch);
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
