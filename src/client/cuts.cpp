#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "client/bindings.hpp"
#include "client/sections.hpp"
#include "client/usage.hpp"
#include "probe/calls/call_hooks.hpp"
#include "probe/messages.hpp"
#include "probe/vdso_clock.hpp"

namespace caseprof::client {
namespace {

using probe::system_call;

// Of the last cut. Only one thread cuts.
constinit std::int64_t resumed_ns = 0;
constinit std::int64_t waiting_cpu_ns = 0;

wire::Cut cut_now() {
  wire::Cut cut{resumed_ns,
                waiting_cpu_ns,
                probe::kernel_time_ns(),
                read_clock(CLOCK_THREAD_CPUTIME_ID),
                usage_in(resources_of(RUSAGE_SELF)),
                usage_in(resources_of(RUSAGE_CHILDREN))};
  cut.own.cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  siginfo_t child{};
  const long found = system_call(SYS_waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL, nullptr);
  cut.has_children = found != -ECHILD ? 1 : 0;
  return cut;
}

long ask_at_cut(wire::Channel& channel, const wire::Cut& cut, std::span<const char> words,
                std::span<char> answer) {
  const probe::CallTimePause pause;
  probe::Request request(channel, wire::RequestKind::cut);
  request.add(cut);
  request.add_bytes(words.data(), words.size());
  // A virtual CPU that has slept, however briefly, runs the next millisecond at half speed.
  constexpr std::int64_t busy_ns = 2'000'000;
  const std::span<const std::byte> answered = request.ask(busy_ns);
  if (answered.empty() || answered.size() > answer.size()) return -1;
  std::memcpy(answer.data(), answered.data(), answered.size());
  follow_recorder();
  waiting_cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - cut.thread_cpu_ns;
  resumed_ns = probe::kernel_time_ns();
  return std::ssize(answered);
}

// A test may point either descriptor elsewhere for a while, even at a pipe of its own.
int bytes_in_pipe() {
  static constinit std::pair<dev_t, ino_t> first_seen;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat file {};
    if (system_call(SYS_fstat, descriptor, &file) != 0 || !S_ISFIFO(file.st_mode)) continue;
    const std::pair identity(file.st_dev, file.st_ino);
    if (first_seen.second == 0) first_seen = identity;
    int piped = 0;
    if (identity == first_seen && system_call(SYS_ioctl, descriptor, FIONREAD, &piped) == 0) return piped;
  }
  return 0;
}

// What is in the log, and what is still in the pipe to it. The keeper moves bytes between them in one step.
std::int64_t bytes_printed(const char* log) {
  const auto size_of_log = [log] {
    struct stat file {};
    return system_call(SYS_newfstatat, AT_FDCWD, log, &file, 0) == 0 ? file.st_size : -1;
  };
  for (std::int64_t logged = size_of_log(); logged >= 0;) {
    const int piped = bytes_in_pipe();
    const std::int64_t before = std::exchange(logged, size_of_log());
    if (logged == before) return logged + piped;
  }
  return -1;
}

void send_report_text(wire::Channel& channel, std::span<const char> text) {
  while (!text.empty()) {
    const std::size_t size = std::min(text.size(), wire::EventRing::largest_payload);
    const probe::Event event(channel, wire::EventKind::report_text, size, probe::WhenFull::wait);
    if (event) std::memcpy(event.payload(), text.data(), size);
    text = text.subspan(size);
  }
}

}  // namespace
}  // namespace caseprof::client

long caseprof_internal_cut(const char* words, std::size_t size, char* answer, std::size_t answer_size) {
  using namespace caseprof;
  using namespace caseprof::client;
  const wire::Cut cut = cut_now();
  wire::Channel* channel = resumed_ns == 0 ? probe::join_late() : probe::channel();
  if (channel == nullptr) return -1;
  // Yama lets only ancestors read a process, unless it names another reader.
  if (resumed_ns == 0) system_call(SYS_prctl, PR_SET_PTRACER, probe::link_state.recorder_pid);
  return ask_at_cut(*channel, cut, {words, size}, {answer, answer_size});
}

void caseprof_internal_report(const char* text, std::size_t size, const char* log, bool waits) {
  using namespace caseprof;
  using namespace caseprof::client;
  static constinit long process = 0;
  static constinit pid_t thread = 0;
  const long caller = system_call(SYS_getpid);
  if (process == 0) {
    process = caller;
    thread = probe::thread_id();
  }
  wire::Channel* channel = caller == process ? probe::channel() : nullptr;
  if (channel == nullptr) return;
  send_report_text(*channel, {text, size});
  if (log == nullptr || probe::thread_id() != thread) return;

  wire::Cut cut = cut_now();
  cut.output_bytes = bytes_printed(log);
  // The time of living children is read from outside, which must happen now.
  if (waits || cut.has_children != 0) {
    char heard[16];
    ask_at_cut(*channel, cut, {}, heard);
    return;
  }
  const probe::Event event(*channel, wire::EventKind::cut, sizeof cut, probe::WhenFull::wait);
  if (event) new (event.payload()) wire::Cut(cut);
  resumed_ns = cut.time_ns;
  waiting_cpu_ns = 0;
}
