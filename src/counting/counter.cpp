#include "counting/counter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "counting/counted_stacks.hpp"
#include "counting/test_stacks.hpp"
#include "counting/valgrind.hpp"
#include "formats/sample_types.hpp"
#include "record/probe/preload.hpp"
#include "symbols/elf_file.hpp"
#include "text/quantity.hpp"

namespace caseprof::counting {
namespace {

using suites::CountedPart;

// Two builds, in two generations.
constexpr std::size_t most_shared_sessions = 4;

struct Stretch {
  const std::string* dump = nullptr;
  StretchLength length;
};

bool is_of_loop(CountedPart part) {
  return part == CountedPart::timed_loop || part == CountedPart::single_iteration;
}

// A loop's last is the one that counts. A test has several if it is repeated.
std::vector<Stretch> stretches_in(const Session::Outcome& outcome, CountedPart part) {
  std::vector<Stretch> found;
  for (const std::vector<std::string>& dumps : outcome.dumps) {
    for (const std::string& dump : dumps) {
      if (const auto length = stretch_length_of(dump)) found.push_back({&dump, *length});
    }
  }
  if (is_of_loop(part) && found.size() > 1) found.erase(found.begin(), found.end() - 1);
  return found;
}

std::vector<std::pair<Event, const char*>> chosen_events(Extras extras) {
  std::vector<std::pair<Event, const char*>> events{{instructions, "instructions"}};
  if (extras.allocations) events.emplace_back(allocations, "alloc_objects");
  if (extras.caches)
    events.insert(events.end(),
                  {{first_level_misses, "l1_cache_misses"}, {last_level_misses, "cache_misses"}});
  if (extras.branches) events.emplace_back(branch_misses, "branch_misses");
  return events;
}

// Each stack gets what the rounded running total gains, so whole numbers stay and the total is right.
Count rounded(NamedCosts named, Extras extras, std::int64_t iterations) {
  const auto events = chosen_events(extras);
  Count count{std::move(named.stacks), std::vector<double>(events.size()), iterations,
              std::move(named.naming_problems), std::move(named.executed_files)};
  std::vector<profile::Metric> metrics;
  metrics.reserve(events.size());
  for (const auto& [event, name] : events) metrics.push_back(formats::sample_type(name, "count"));
  count.profile.set_metrics(std::move(metrics));
  const auto per_iteration = [iterations](double total) { return total / static_cast<double>(iterations); };
  std::vector<std::int64_t> values(events.size());
  for (std::size_t stack = 1; stack < named.costs.size(); ++stack) {
    for (std::size_t metric = 0; metric < events.size(); ++metric) {
      const double before = count.totals[metric];
      count.totals[metric] += named.costs[stack][events[metric].first];
      values[metric] =
          std::llround(per_iteration(count.totals[metric])) - std::llround(per_iteration(before));
    }
    if (std::ranges::count(values, 0) < std::ssize(values))
      count.profile.add({static_cast<profile::StackId>(stack)}, values);
  }
  for (double& total : count.totals) total = per_iteration(std::round(total));
  return count;
}

}  // namespace

Session::Outcome Counter::run_once(const Order& order, Session::Mode mode) {
  Job job = order.job();
  job.command = copies_.applied_to(std::move(job.command));
  // A script's interpreter has other arguments than those of the job.
  if (mode == Session::Mode::marked_and_shared && !symbols::ElfFile::open(os::executable_of(job.command)))
    mode = Session::Mode::marked;
  if (mode != Session::Mode::marked_and_shared) return Session(mode, extras_).run(job);

  const os::Command& wanted = job.command;
  const auto known = std::ranges::find_if(shared_, [&](const Shared& each) {
    return each.generation == order.generation &&
           each.command.arguments.front() == wanted.arguments.front() &&
           each.command.environment == wanted.environment && each.command.directory == wanted.directory;
  });
  if (known != shared_.end()) {
    shared_.splice(shared_.begin(), shared_, known);
  } else {
    if (shared_.size() == most_shared_sessions) shared_.pop_back();
    shared_.emplace_front(order.generation, wanted, extras_);
  }
  return shared_.front().session.run(job);
}

Session::Outcome Counter::run(const Order& order, Session::Mode mode) {
  Session::Outcome outcome = run_once(order, mode);
  while (copies_.add_for(outcome.log)) outcome = run_once(order, mode);
  const std::string objection = order.objection(outcome.exit);
  if (objection.empty()) return outcome;
  if (const std::string complaint = complaint_in(outcome.log); !complaint.empty())
    throw os::Error("Valgrind cannot run it: " + complaint);
  // A program may read its arguments before `main`, or start what a fork does not pass on.
  if (mode == Session::Mode::marked_and_shared) return run(order, Session::Mode::marked);
  throw EndedOtherwise("under Valgrind it ended otherwise: " + objection);
}

Count Counter::count(const Order& order) {
  const bool is_loop = is_of_loop(order.part);
  Session::Outcome outcome;
  std::vector<Stretch> stretches;
  const auto obstacle = record::obstacle_to_preloading(order.job().command);
  if (is_loop && obstacle) throw os::Error("its timed loop cannot be marked, as the program " + *obstacle);
  if (is_loop || (order.part == CountedPart::marked_test && !obstacle)) {
    // A run of one iteration is Rust's, which reads its arguments before `main`.
    outcome = run(order, order.part == CountedPart::single_iteration ? Session::Mode::marked
                                                                     : Session::Mode::marked_and_shared);
    // The marks hold in one process, and a test's other processes are its work too.
    if (is_loop || outcome.dumps.size() == 1) stretches = stretches_in(outcome, order.part);
  }
  if (is_loop && (stretches.empty() || stretches.front().length.iterations <= 0)) {
    throw os::Error(
        "no timed loop was seen under Valgrind. Keep the framework's symbols, and build it without link-time "
        "optimization");
  }
  const bool is_marked = !stretches.empty();
  if (!is_marked) {
    outcome = run(order, Session::Mode::whole_process);
    for (const std::vector<std::string>& dumps : outcome.dumps) {
      if (dumps.back().empty())
        throw os::Error("one of its processes left Valgrind, was killed or is still running");
      for (const std::string& dump : dumps) stretches.push_back({&dump});
    }
  }
  if (stretches.empty()) throw os::Error("Valgrind wrote no counts");

  CountedStacks stacks(modules_, [this](std::string_view path) { return copies_.original_of(path); });
  const bool is_test = order.part == CountedPart::test || order.part == CountedPart::marked_test;
  const std::string program = copies_.applied_to(order.job().command).arguments.front();
  for (const Stretch& stretch : stretches) {
    const Dump dump = read_dump(*stretch.dump);
    // A program that a test starts is its work, start-up and all.
    stacks.add(dump, is_test && outcome.dumps.size() > 1 && !dump.command.starts_with(program));
  }
  NamedCosts named = std::move(stacks).name();
  const bool is_test_alone = is_test && keep_only_test(named, is_marked);

  Extras wanted = extras_;
  wanted.allocations = wanted.allocations || order.adds_allocations;
  Count count = rounded(std::move(named), wanted, stretches.front().length.iterations);
  count.planned_iterations = stretches.front().length.planned;
  count.profile.notes.push_back("Counted by Valgrind, without the kernel's work: " +
                                (is_loop ? fmt::format("one iteration of the timed loop, as the mean of {}.",
                                                       text::counted(count.iterations, "iteration"))
                                 : is_test_alone ? "the test, without the program's start-up."
                                                 : "every process, from its start."));
  return count;
}

}  // namespace caseprof::counting
