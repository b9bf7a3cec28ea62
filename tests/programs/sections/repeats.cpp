// Sections that run many times, on several threads and in several processes.
#include <sys/wait.h>
#include <unistd.h>

#include <barrier>
#include <csignal>
#include <thread>
#include <vector>

#include "scenario.hpp"

namespace {

void in_three_children(void (*work)(const caseprof::Options&), const caseprof::Options& options) {
  for (int child = 0; child < 3; ++child) {
    if (fork() != 0) continue;
    work(options);
    std::exit(0);
  }
  for (int status = 0; wait(&status) > 0;) REQUIRE(status == 0);
}

void work_briefly() {
  inside(1);
  churn(2, 100);
}

}  // namespace

SCENARIO(many_calls) {
  const char* count = std::getenv("CALLS");
  const auto load = caseprof::profiled("load", work_briefly, options);
  for (int left = count != nullptr ? std::atoi(count) : 100; left > 0; --left) load();
  if (std::getenv("KILLED") != nullptr) std::raise(SIGKILL);
}

SCENARIO(many_calls_read_back) {
  scenario_many_calls(options);
  say("allocations", caseprof::report("load").allocations());
}

SCENARIO(calls_at_once) {
  constexpr int count = 4;
  std::barrier all_inside(count);
  const auto body = [&] {
    all_inside.arrive_and_wait();
    inside(20);
    churn(5, 100);
    all_inside.arrive_and_wait();
  };
  const auto load = caseprof::profiled("load", body, options);
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) thread = std::jthread([&] { load(), load(); });
}

SCENARIO(read_beside_a_call) {
  std::barrier step(2);
  const auto load = caseprof::profiled(
      "load", [&](bool waits) { waits ? (step.arrive_and_wait(), step.arrive_and_wait()) : inside(1); },
      options);
  load(false);
  const std::jthread other([&] { load(true); });
  step.arrive_and_wait();
  load(false);
  say_thrown<caseprof::Error>("read", [] { static_cast<void>(caseprof::report("load").allocations()); });
  step.arrive_and_wait();
}

SCENARIO(calls_in_children) { in_three_children(scenario_many_calls, options); }

SCENARIO(one_run) { caseprof::profile_section("load", work_briefly, options); }

SCENARIO(runs_in_children) { in_three_children(scenario_one_run, options); }

SCENARIO(run_then_exit_inside) {
  if (std::getenv("FINISHES_ONE") != nullptr) scenario_one_run(options);
  caseprof::profile_section(
      "load", [] { std::exit(0); }, options);
}
