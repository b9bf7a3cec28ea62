#pragma once

#include <functional>
#include <list>
#include <string>

#include "counting/plain_copies.hpp"
#include "counting/session.hpp"
#include "profile/profile.hpp"
#include "record/module_cache.hpp"
#include "suites/marks.hpp"

namespace caseprof::counting {

// The case went otherwise under Valgrind. Another case beside it may be to blame.
class EndedOtherwise : public os::Error {
 public:
  using Error::Error;
};

struct Order {
  std::function<Job()> job;  // asked before each run
  // How that run ended, if that is not as it should; else empty.
  std::function<std::string(os::Exit)> objection;
  suites::CountedPart part{};
  // Runs of one generation may share the program's start, and with it a seed that was drawn there.
  int generation = 0;
  bool adds_allocations = false;  // to the counter's own extras
};

// Of one run of a test, or one iteration of a benchmark.
struct Count {
  profile::Profile profile;
  std::vector<double> totals;   // by metric; the profile has them rounded
  std::int64_t iterations = 1;  // of all threads
  std::vector<std::string> naming_problems;
  std::vector<std::shared_ptr<const symbols::ObjectFile>> executed_files;
  std::int64_t planned_iterations = 0;  // of each thread, which a batch may overshoot
};

// Counts one case at a time.
class Counter {
 public:
  Counter(record::ModuleCache& modules, Extras extras) : modules_(modules), extras_(extras) {}

  // Throws os::Interrupted, or why there is no count, as a clause without a full stop.
  Count count(const Order& order);

 private:
  struct Shared {
    Shared(int number, os::Command first, Extras extras)
        : generation(number), command(std::move(first)), session(Session::Mode::marked_and_shared, extras) {}

    int generation;
    os::Command command;  // of its first job
    Session session;
  };

  Session::Outcome run(const Order& order, Session::Mode mode);
  Session::Outcome run_once(const Order& order, Session::Mode mode);

  record::ModuleCache& modules_;
  Extras extras_;
  PlainCopies copies_;
  std::list<Shared> shared_;  // the latest first
};

}  // namespace caseprof::counting
