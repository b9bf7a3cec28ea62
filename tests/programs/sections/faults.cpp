// What programs do to a profiler inside them.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "scenario.hpp"

using caseprof::profile_section;
using caseprof::Section;

static void await_test() {
  say("waiting", 1);
  std::getchar();
}

template <class Work>
static void in_child(Work work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

SCENARIO(pause_inside) {
  say_thrown<caseprof::Error>("error", [&] {
    say("result", profile_section(
                      "load", [] { return await_test(), churn(100'000, 64), 42; }, options));
  });
}

SCENARIO(pause_then_throw) {
  const auto body = [] {
    await_test();
    throw std::range_error("the body's own");
  };
  say_thrown<std::exception>("error", [&] { profile_section("load", body, options); });
}

SCENARIO(pause_in_object) {
  const Section section("load", options);
  await_test();
}

SCENARIO(fork_while_allocating) {
  const Section section("load", options);
  std::atomic<bool> done = false;
  const auto allocate = [&] {
    while (!done) churn(10, 64), std::this_thread::yield();
  };
  std::thread one(allocate);
  std::thread two(allocate);
  for (int turn = 0; turn < 20; ++turn) in_child([] { churn(100, 64); });
  done = true;
  one.join();
  two.join();
}

SCENARIO(section_in_child) {
  Section parent("parent", options);
  before(20);
  in_child([&] {
    profile_section(
        "child", [] { elsewhere(20); }, options);
    parent.stop();  // a copy, which must leave the parent's open
  });
  after(20);
}

SCENARIO(exec) {
  const Section section("load", options);
  inside(30);
  // The recorder tells an exec from a crash by finding the process alive.
  const char* script =
      "until find . -path '*/load/case.json' | grep -q .; do sleep 0.01; done; echo replaced 1";
  execl("/bin/sh", "sh", "-c", script, nullptr);
}

SCENARIO(crash) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  const Section section("load", options);
  inside(30);
  std::raise(SIGSEGV);
}

SCENARIO(closed_descriptors) {
  profile_section(
      "first", [] { closefrom(3), inside(20); }, options);
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  profile_section(
      "second", [] { inside(20); }, options);
  char byte = 0;
  REQUIRE(write(ends[1], "x", 1) == 1 && read(ends[0], &byte, 1) == 1 && byte == 'x');
}

SCENARIO(wait) {
  static volatile std::sig_atomic_t signals = 0;
  std::signal(SIGCHLD, [](int) { signals = 1; });
  const Section section("load", options);
  say("no_children", waitpid(-1, nullptr, WNOHANG) == -1 && errno == ECHILD);
  say("signals", signals);
}

SCENARIO(wait_as_subreaper) {
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  scenario_wait(options);
}

SCENARIO(pipes) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const Section section("load", options);
  close(ends[1]);
  char byte = 0;
  REQUIRE(read(ends[0], &byte, 1) == 0);
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  std::getchar();
}

SCENARIO(own_and_shared_name) {
  profile_section(
      "own " + std::to_string(getpid()), [] { inside(10); }, options);
  for (int turn = 0; turn < 3; ++turn)
    profile_section(
        "shared", [] { inside(10); }, options);
}
